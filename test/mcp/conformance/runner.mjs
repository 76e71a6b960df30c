// The official conformance runner, on Node 20 too: it imports `fs.globSync` for a command that is not used here.
import fs from 'node:fs';
import { register } from 'node:module';

if (!fs.globSync) {
  const moduleOf = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
  const completedFs = moduleOf(`export * from 'node:fs'; export { default } from 'node:fs'; export let globSync;`);
  register(
    moduleOf(`export const resolve = (name, context, next) =>
      next(name === 'fs' ? ${JSON.stringify(completedFs)} : name, context);`),
  );
}
await import('@modelcontextprotocol/conformance/dist/index.js');
