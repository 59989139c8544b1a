import { say, type Localized } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'

/** Thrown where bytes make no sense, by code that does not know their file. `asBadFile` adds the file and the place. */
export class Damage extends Error {
  readonly what: Localized
  readonly remedy: Localized | undefined

  /** `what` goes on from the place, as in "the footer is damaged." */
  constructor(what = say('is damaged.', '已损坏。'), remedy?: Localized) {
    super(what.en)
    this.what = what
    this.remedy = remedy
  }
}

export function check(isSound: unknown): asserts isSound {
  if (!isSound) throw new Damage()
}

/** Whatever a library throws over a file's bytes is damage. */
export function parsed<Result>(parse: () => Result): Result {
  try {
    return parse()
  } catch (error) {
    throw error instanceof Damage ? error : new Damage()
  }
}

/** The error to throw in place of `error`. A read beyond a buffer's end is damage too; other errors pass unchanged. */
export function asBadFile(file: Pick<InputFile, 'name'>, place: Localized, error: unknown): unknown {
  const damage = error instanceof RangeError ? new Damage() : error
  if (!(damage instanceof Damage)) return error
  return badFile(file, say(`${place.en} ${damage.what.en}`, `${place.zh}${damage.what.zh}`), damage.remedy)
}
