import { type Need, toFailure } from '../base/failure';

const REMEDIES: Record<Need, string> = {
  'sign-in': 'Choose Sign In on its row in the MCP Resources view.',
  answer: 'Open the resource to answer it.',
  approval: 'Connect to it in the MCP Resources view.',
  input: 'Connect to it in the MCP Resources view.',
  'longer-timeout': 'Try again, or raise mcpResources.requestTimeoutSeconds.',
  'larger-limit': 'Raise mcpResources.maxResponseMegabytes to read it.',
  unblocking: 'To allow that, take it out of mcpResources.attach.blockedServers.',
};

/** The cause of a failure, and what mends it in the editor. */
export function withRemedy(error: unknown): string {
  const { message, needs } = toFailure(error);
  return needs ? `${message} ${REMEDIES[needs]}` : message;
}
