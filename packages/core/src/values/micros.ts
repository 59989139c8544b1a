// 64-bit microsecond counts, as whole seconds and a remainder, without BigInt. A double holds each part exactly.

const TWO_32 = 4_294_967_296
export const MICROS_PER_SECOND = 1_000_000
/** The most whole seconds that fit with any remainder. From 1970, they reach January of the year 294247. */
export const MAX_SECONDS = 9_223_372_036_853

/** Stores `seconds` * 1e6 + `micros`. */
export function setMicros(view: DataView, at: number, seconds: number, micros: number): void {
  // The low half is exact in 32-bit arithmetic, and fixes the rounding of the high half.
  const low = (Math.imul(seconds, MICROS_PER_SECOND) + micros) >>> 0
  view.setUint32(at, low, true)
  view.setInt32(at + 4, Math.round((seconds * MICROS_PER_SECOND + micros - low) / TWO_32), true)
}

/** Whole seconds, rounded down. */
export function secondsAt(view: DataView, at: number): number {
  const high = view.getInt32(at + 4, true)
  const upper = Math.floor(high / MICROS_PER_SECOND)
  const rest = (high - upper * MICROS_PER_SECOND) * TWO_32 + view.getUint32(at, true)
  return upper * TWO_32 + Math.floor(rest / MICROS_PER_SECOND)
}

/** The microseconds, 0 to 999,999, beyond what `secondsAt` gave. */
export function microsAt(view: DataView, at: number, seconds: number): number {
  return (view.getInt32(at, true) - Math.imul(seconds, MICROS_PER_SECOND)) | 0
}
