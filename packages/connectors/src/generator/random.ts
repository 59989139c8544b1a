// Chance without state: a value depends only on its seed and its row's number, so any rows can be made in any order.
import { nameTag, type Column } from '@penstock/core'

/** Makes the values of these rows. Within a list, the numbers are drawn ones. */
export type Maker = (rows: Uint32Array) => Column

const GOLDEN_RATIO = 0x9e3779b9

/** One to one, so different rows never get the same word. */
function mix(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b)
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
  return mixed ^ (mixed >>> 16)
}

export function seedFor(seed: number, part: string): number {
  return Number.parseInt(nameTag(`${seed}/${part}`), 16) | 0
}

/** What all of one value's draws start from. */
export function keyOf(seed: number, row: number): number {
  return mix(mix(row) ^ seed)
}

/** 32 bits, as a signed integer. */
export function word(key: number, draw: number): number {
  return mix((key + Math.imul(draw, GOLDEN_RATIO)) | 0)
}

/** From 0 and below 1, in 53 bits. It takes this draw and the next. */
export function fraction(key: number, draw: number): number {
  return ((word(key, draw) >>> 5) * 2 ** 26 + (word(key, draw + 1) >>> 6)) / 2 ** 53
}

export function between(key: number, draw: number, least: number, most: number): number {
  return least + Math.floor(fraction(key, draw) * (most - least + 1))
}

/** Offsets of rows that each hold from `least` to `most` things. */
export function drawOffsets(seed: number, rows: Uint32Array, least: number, most: number): Int32Array {
  const offsets = new Int32Array(rows.length + 1)
  for (let i = 0; i < rows.length; i++)
    offsets[i + 1] = offsets[i]! + (least === most ? least : between(keyOf(seed, rows[i]!), -2, least, most))
  return offsets
}
