import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

export const NO_CORPUS = 'PENSTOCK_CORPUS does not name a folder of public test files.'

export function hasCorpus(): boolean {
  return existsSync(process.env.PENSTOCK_CORPUS ?? '')
}

/** A path among the public test files, which are kept outside the repository. */
export function corpusPath(...parts: string[]): string {
  if (!hasCorpus()) throw new Error(NO_CORPUS)
  return resolve(process.env.PENSTOCK_CORPUS!, ...parts)
}
