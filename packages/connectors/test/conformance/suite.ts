import { describeWith } from '@penstock/testing/vitest'
import { test } from 'vitest'
import { Bench, type Checks } from './bench.ts'
import type { Driver } from './driver.ts'
import { IDEMPOTENT_CHECKS } from './idempotent-checks.ts'
import { PARTITION_CHECKS } from './partition-checks.ts'
import { STAGING_CHECKS, UPSERT_CHECKS, VALUE_CHECKS } from './sink-checks.ts'
import { SOURCE_CHECKS } from './source-checks.ts'
import { SQL_CHECKS } from './sql-checks.ts'

export const CHECKS: Checks = {
  ...SOURCE_CHECKS,
  ...VALUE_CHECKS,
  ...STAGING_CHECKS,
  ...IDEMPOTENT_CHECKS,
  ...UPSERT_CHECKS,
  ...SQL_CHECKS,
  ...PARTITION_CHECKS,
}

export async function runCheck(driver: Driver, name: string): Promise<void> {
  const bench = new Bench(driver, await driver.create())
  try {
    await bench.open()
    await CHECKS[name]!(bench)
  } finally {
    await bench.close()
  }
}

/** Holds a connector to the contract, against a real server. */
export function describeConformance(driver: Driver): void {
  describeWith(driver.needs, `${driver.name} conformance`, () => {
    const names = Object.keys({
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
