import { availableParallelism } from 'node:os';
import { mergeConfig } from 'vitest/config';
import all from './vitest.config.mjs';

export default mergeConfig(all, {
  test: {
    exclude: [
      'test/preview/webview',
      'test/tools/{databases,gitlab,round-trip}.test.ts',
      // It starts two programs for each of its scenarios, which alone takes half a minute.
      'test/mcp/conformance.test.ts',
    ],
    // Many tests wait for a server or a timer, and each file would load the same modules again.
    maxWorkers: 2 * availableParallelism(),
    isolate: false,
  },
});
