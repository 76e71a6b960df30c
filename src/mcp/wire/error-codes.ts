export const ERROR_CODES = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  unsupportedRevision: -32022,
  visitPageFirst: -32042,
} as const;

/** The server has no such method, or no such resource. */
export function meansAbsent(code: number | undefined): boolean {
  const { methodNotFound, invalidParams, resourceNotFound } = ERROR_CODES;
  return code === methodNotFound || code === invalidParams || code === resourceNotFound;
}
