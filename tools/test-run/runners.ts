import { existsSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { JSONReport, JSONReportSuite } from '@playwright/test/reporter'
import type { JsonTestResults } from 'vitest/node'
import { reasonOf } from '@penstock/servers'
import { skipReason } from '@penstock/testing'
import { step } from './step.ts'
import { failure, NOTHING, PASS, skip, sum, type Tally } from './tally.ts'

export function runVitest(): Promise<Tally> {
  const title = 'Unit and integration tests'
  return tallyReport<JsonTestResults>(
    title,
    (file) => step(title, ['vitest', 'run', '--reporter=default', '--reporter=json', `--outputFile.json=${file}`]),
    ({ testResults }) =>
      testResults.flatMap(({ assertionResults }) =>
        assertionResults.map(({ status, ancestorTitles, title: test }) => {
          const name = [...ancestorTitles, test].join(' > ')
          return status === 'passed' ? PASS : status === 'failed' ? failure(name) : skip(name)
        }),
      ),
  )
}

export async function runPlaywright(args: readonly string[]): Promise<Tally> {
  const title = 'Browser tests'
  try {
    const reason = await skipReason(['browser', 'mariadb', 'postgres'])
    if (reason) return skip(`${title} > ${reason}`)
  } catch (error) {
    return failure(`${title} > ${reasonOf(error)}`)
  }
  return tallyReport<JSONReport>(
    title,
    (file) =>
      step(title, ['playwright', 'test', '--reporter=list,json', ...args], { PLAYWRIGHT_JSON_OUTPUT_FILE: file }),
    ({ suites }) => suites.flatMap(playwrightTests),
  )
}

function playwrightTests({ specs, suites = [] }: JSONReportSuite): Tally[] {
  const own = specs.flatMap(({ file, title, tests }) =>
    tests.map(({ status, annotations }) => {
      const name = [file, title, ...annotations.flatMap(({ description }) => description ?? [])].join(' > ')
      return status === 'unexpected' ? failure(name) : status === 'skipped' ? skip(name) : PASS
    }),
  )
  return [...own, ...suites.flatMap(playwrightTests)]
}

/** A runner can fail with no failed test, as when a file does not load. That counts as one failure. */
async function tallyReport<Report>(
  title: string,
  run: (reportFile: string) => Promise<boolean>,
  tests: (report: Report) => Tally[],
): Promise<Tally> {
  const folder = await mkdtemp(join(tmpdir(), 'penstock-report-'))
  try {
    const file = join(folder, 'report.json')
    const succeeded = await run(file)
    const tally = existsSync(file) ? sum(tests(JSON.parse(await readFile(file, 'utf8')) as Report)) : NOTHING
    return succeeded || tally.failed.length > 0 ? tally : sum([tally, failure(title)])
  } finally {
    await rm(folder, { recursive: true })
  }
}
