import { describeWith } from '@penstock/testing/vitest'
import { test } from 'vitest'
import { Bench, SourceBench, type Checks } from './bench.ts'
import type { Driver, MessageDriver, SourceDriver } from './driver.ts'
import { IDEMPOTENT_CHECKS } from './idempotent-checks.ts'
import { MESSAGE_CHECKS, MessageBench, type OpenConnection } from './message-checks.ts'
import { PARTITION_CHECKS } from './partition-checks.ts'
import { READ_ONLY_CHECKS } from './read-only-checks.ts'
import { STAGING_CHECKS, UPSERT_CHECKS, VALUE_CHECKS } from './sink-checks.ts'
import { CATALOG_CHECKS, CONNECTION_CHECKS, SOURCE_CHECKS } from './source-checks.ts'
import { SQL_CHECKS } from './sql-checks.ts'

export const CHECKS: Checks = {
  ...CATALOG_CHECKS,
  ...CONNECTION_CHECKS,
  ...SOURCE_CHECKS,
  ...VALUE_CHECKS,
  ...STAGING_CHECKS,
  ...IDEMPOTENT_CHECKS,
  ...UPSERT_CHECKS,
  ...SQL_CHECKS,
  ...PARTITION_CHECKS,
}

async function runOn<On extends { open(): Promise<unknown>; close(): Promise<void> }>(
  bench: On,
  check: (bench: On) => Promise<void>,
): Promise<void> {
  try {
    await bench.open()
    await check(bench)
  } finally {
    await bench.close()
  }
}

export async function runCheck(driver: Driver, name: string): Promise<void> {
  await runOn(new Bench(driver, await driver.create()), CHECKS[name]!)
}

export async function runMessageCheck(driver: MessageDriver, name: string, open?: OpenConnection): Promise<void> {
  await runOn(new MessageBench(driver, await driver.create(), open), MESSAGE_CHECKS[name]!)
}

/** Holds a connector to the contract, against a real server. */
export function describeConformance(driver: Driver): void {
  describeWith(driver.needs, `${driver.name} conformance`, () => {
    const names = Object.keys({
      ...CATALOG_CHECKS,
      ...CONNECTION_CHECKS,
      ...SOURCE_CHECKS,
      ...VALUE_CHECKS,
      ...(driver.idempotent
        ? { ...IDEMPOTENT_CHECKS, ...(driver.keyed && UPSERT_CHECKS) }
        : { ...STAGING_CHECKS, ...(driver.filesOnly ? PARTITION_CHECKS : UPSERT_CHECKS) }),
      ...(driver.hasSql && SQL_CHECKS),
    })
    for (const name of names) test(name, () => runCheck(driver, name))
  })
}

/** For a source that cannot be written, and whose tables are whatever their options say. */
export function describeSourceConformance(driver: SourceDriver): void {
  describeWith(driver.needs, `${driver.name} conformance`, () => {
    const checks = { ...READ_ONLY_CHECKS, ...SOURCE_CHECKS, ...(!driver.serverless && CONNECTION_CHECKS) }
    for (const [name, check] of Object.entries(checks))
      test(name, async () => runOn(new SourceBench(driver, await driver.create()), check))
  })
}

/** For a sink that takes messages, which cannot be read back. */
export function describeMessageConformance(driver: MessageDriver): void {
  describeWith([], `${driver.name} conformance`, () => {
    for (const name of Object.keys(MESSAGE_CHECKS)) test(name, () => runMessageCheck(driver, name))
  })
}
