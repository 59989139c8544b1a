import { MAX_NAME_LENGTH } from './api/contract/operation.ts'

/** `wanted` if it is free, else the first free one of "wanted (2)", "wanted (3)" and so on. */
export function freeName(wanted: string, others: readonly { readonly name: string }[]): string {
  const taken = new Set(others.map(({ name }) => name))
  const stem = wanted.replace(/ \(\d+\)$/, '')
  let name = wanted
  for (let number = 2; taken.has(name); number++) {
    const suffix = ` (${number})`
    name = stem.slice(0, MAX_NAME_LENGTH - suffix.length).toWellFormed() + suffix
  }
  return name
}
