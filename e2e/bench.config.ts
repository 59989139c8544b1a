import config from '../playwright.config.ts'

/** Measurements in the browser, which are no part of the tests: `npm run e2e -- -c e2e/bench.config.ts`. */
export default { ...config, testDir: '.', testMatch: '*.bench.ts', outputDir: '../test-results' }
