export const CLIENT_INFO = { name: 'mcp-resource-browser', title: 'MCP Resource Browser', version: '0.4.1' };
export const USER_AGENT = `${CLIENT_INFO.name}/${CLIENT_INFO.version}`;
