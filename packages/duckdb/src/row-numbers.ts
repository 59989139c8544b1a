import { makeColumn, type Column } from '@penstock/core'

/** 0, 1, 2 and so on, by which a query's result names the rows that went in. */
export function rowNumbers(length: number): Column {
  const numbers = new Int32Array(length)
  for (let row = 0; row < length; row++) numbers[row] = row
  return makeColumn({ type: { kind: 'int', bits: 32 }, length, data: new Uint8Array(numbers.buffer) })
}
