import { availableParallelism } from 'node:os';
import { mergeConfig } from 'vitest/config';
import all from './vitest.config.mjs';

export default mergeConfig(all, {
  test: {
    exclude: [
      'test/preview/webview',
      'test/tools/{databases,gitlab,round-trip}.test.ts',
      // These start whole programs for each case, which alone takes most of a minute.
      'test/{mcp/conformance,sample/sample,cli/*}.test.ts',
    ],
    // Many tests wait for a server or a timer, and each file would load the same modules again.
    maxWorkers: 2 * availableParallelism(),
    isolate: false,
  },
});
