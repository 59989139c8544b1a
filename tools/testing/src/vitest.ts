import { describe, test } from 'vitest'
import { reasonOf } from '@penstock/servers'
import { skipReason, type Need } from './needs.ts'

/** A suite that needs servers or the corpus. Without them it is one skipped test that says why, or a failure in CI. */
export function describeWith(needs: readonly Need[], title: string, body: () => void | Promise<void>): void {
  describe(title, async () => {
    let reason: string | undefined
    try {
      reason = await skipReason(needs)
    } catch (error) {
      // Thrown from a test, so that the file's other suites still run.
      test(`has ${needs.join(', ')}`, () => Promise.reject(new Error(reasonOf(error))))
      return
    }
    if (reason) test.skip(reason, () => {})
    else await body()
  })
}
