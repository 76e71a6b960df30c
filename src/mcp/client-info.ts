export const CLIENT_INFO = { name: 'mcp-resource-browser', title: 'MCP Resource Browser', version: '0.1.0' };
