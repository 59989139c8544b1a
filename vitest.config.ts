import { join } from 'node:path'
import { configDefaults, defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { alias: { '@': join(import.meta.dirname, 'apps/web') } },
  test: {
    include: ['**/*.test.ts'],
    exclude: [...configDefaults.exclude, '**/dist/**', '**/.next/**'],
    globalSetup: './tools/testing/src/global-setup.ts',
    // Tests start the command line from source, which this makes twice as quick.
    env: { NODE_COMPILE_CACHE: join(import.meta.dirname, 'node_modules/.cache/compile'), PENSTOCK_LOG_LEVEL: 'error' },
    // Tests share the cores with the servers they talk to.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
})
