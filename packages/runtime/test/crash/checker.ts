// Compares rows by value. It counts each kind of fault apart, so that a loss and a duplicate cannot cancel.
import type { Rows } from '@penstock/testing'

export interface Faults {
  missing: number
  doubled: number
  /** Rows with values that the source never gave them. */
  altered: number
}

export const NO_FAULTS: Readonly<Faults> = { missing: 0, doubled: 0, altered: 0 }

function byId(rows: Rows) {
  const groups = Map.groupBy(rows, ([id]) => id)
  return new Map([...groups].map(([id, group]) => [id, group.map((row) => JSON.stringify(row))]))
}

/** A row's first value is its id. Several rows may share one. */
export function faultsIn(actual: Rows, expected: Rows): Faults {
  const faults = { ...NO_FAULTS }
  const [found, wanted] = [byId(actual), byId(expected)]
  for (const id of new Set([...found.keys(), ...wanted.keys()])) {
    const versions = wanted.get(id) ?? []
    const unmatched = [...versions]
    let altered = 0
    for (const row of found.get(id) ?? []) {
      if (unmatched.includes(row)) unmatched.splice(unmatched.indexOf(row), 1)
      else if (versions.includes(row)) faults.doubled++
      else altered++
    }
    faults.altered += altered
    faults.missing += Math.max(0, unmatched.length - altered)
  }
  return faults
}

export function sumOf(all: readonly Faults[]): Faults {
  const total = (kind: keyof Faults) => all.reduce((sum, faults) => sum + faults[kind], 0)
  return { missing: total('missing'), doubled: total('doubled'), altered: total('altered') }
}
