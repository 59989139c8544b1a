// Constants of Postgres's binary formats.

/** Postgres counts from 2000, and batches from 1970. */
export const EPOCH_DAYS = 10_957
export const EPOCH_SECONDS = EPOCH_DAYS * 86_400

export const INT32_MAX = 0x7fffffff
export const INT32_MIN = -0x80000000

/** The signature, then two zero words: flags and the length of an extension. */
export const COPY_HEADER = Buffer.from('PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0', 'latin1')
export const COPY_TRAILER = Buffer.from([0xff, 0xff])

/** A numeric is four 16-bit words (digit count, weight of the first, sign, scale), then digits in base 10,000. */
export const NUMERIC_HEADER = 8
export const NUMERIC_NEGATIVE = 0x4000
export const NUMERIC_SPECIALS: ReadonlyMap<number, string> = new Map([
  [0xc000, 'NaN'],
  [0xd000, 'Infinity'],
  [0xf000, '-Infinity'],
])
export const POWERS_OF_TEN = [1, 10, 100, 1_000, 10_000]
