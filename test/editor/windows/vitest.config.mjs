import { defineConfig } from 'vitest/config';
import editorTests from '../vitest.config.mjs';

export default defineConfig({ test: { ...editorTests.test, include: ['test/editor/windows/*.test.ts'] } });
