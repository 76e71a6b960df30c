import { defineConfig } from 'vitest/config';

// Each file gets an editor of its own. The limits are for a busy machine: a passing test never waits them out.
export default defineConfig({
  test: {
    include: ['test/editor/*.test.ts'],
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
