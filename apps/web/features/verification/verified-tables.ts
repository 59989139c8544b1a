import { differencesLeft, type Difference, type TableReport, type Verification } from '@penstock/core'

export function sumOf(tables: readonly TableReport[], count: (verification: Verification) => number): number {
  return tables.reduce((sum, { verification }) => sum + (verification ? count(verification) : 0), 0)
}

export function differs({ verification }: TableReport): boolean {
  return verification !== undefined && differencesLeft(verification) > 0
}

export function leftToWrite({ missing, different, repaired }: Verification): number {
  return Math.max(0, missing + different - repaired)
}

export function leftToDelete({ extra, deleted }: Verification): number {
  return Math.max(0, extra - deleted)
}

export function canRepair({ verification }: TableReport): boolean {
  return verification !== undefined && leftToWrite(verification) + leftToDelete(verification) > 0
}

/** The source tables that these reports are of. Shards of one table count once. */
export function tableNames(tables: readonly TableReport[]): string[] {
  return [...new Set(tables.map(({ name }) => name))]
}

/** A table counts once for each target that it goes to. */
export function tableCount(tables: readonly TableReport[]): number {
  return new Set(tables.map(({ name, sink }) => JSON.stringify([name, sink]))).size
}

/** A table's samples, without the shard that leads each key: it is the same for all of them. */
export function samplesOf({ verification, shard }: TableReport): Difference[] {
  const lead = `=${shard}, `
  return (verification?.samples ?? []).map((sample) => {
    const end = sample.key.indexOf('=')
    const isLed = shard !== undefined && sample.key.startsWith(lead, end)
    return isLed ? { ...sample, key: sample.key.slice(end + lead.length) } : sample
  })
}
