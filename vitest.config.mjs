import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{unit,app,protocol,browser,tooling}/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
