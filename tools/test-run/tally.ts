/** Failed and skipped tests go by name, so that the end of a run can list them. */
export interface Tally {
  readonly passed: number
  readonly failed: readonly string[]
  readonly skipped: readonly string[]
}

export const NOTHING: Tally = { passed: 0, failed: [], skipped: [] }

export function failure(name: string): Tally {
  return { ...NOTHING, failed: [name] }
}

export function skip(name: string): Tally {
  return { ...NOTHING, skipped: [name] }
}

export const PASS: Tally = { ...NOTHING, passed: 1 }

export function sum(tallies: readonly Tally[]): Tally {
  return {
    passed: tallies.reduce((count, { passed }) => count + passed, 0),
    failed: tallies.flatMap(({ failed }) => failed),
    skipped: tallies.flatMap(({ skipped }) => skipped),
  }
}

/** Prints the closing lines and sets the exit code. */
export function conclude({ passed, failed, skipped }: Tally): void {
  console.log()
  for (const name of skipped) console.log(`Skipped: ${name}`)
  for (const name of failed) console.log(`Failed: ${name}`)
  console.log(`${passed} passed, ${failed.length} failed, ${skipped.length} skipped`)
  process.exitCode = failed.length > 0 ? 1 : 0
}
