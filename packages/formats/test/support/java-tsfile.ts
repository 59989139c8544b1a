// Apache's Java library, as IoTDB's server has it. One start of Java does all the reading and writing of a test.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Texts } from '@penstock/core/testing'
import { JavaProgram, run } from '@penstock/servers'
import type { OfficialTable } from './official-tsfile.ts'

const iotdb = new JavaProgram(join(import.meta.dirname, '../../../../tools/servers/src/kinds/iotdb'))

export interface JavaWrite extends Omit<OfficialTable, 'table'> {
  readonly mode: 'table' | 'tree' | 'aligned'
  readonly path: string
}

const lineOf = (cells: Texts): string =>
  cells.map((cell) => (cell === null ? '-' : Buffer.from(cell).toString('base64'))).join()

const cellsOf = (line: string): Texts =>
  line.split(',').map((cell) => (cell === '-' ? null : Buffer.from(cell, 'base64').toString()))

/** Gives the rows of each file that is read. */
export async function withJava(writes: readonly JavaWrite[], reads: readonly string[]): Promise<Texts[][]> {
  for (const { path, columns, rows } of writes) writeFileSync(`${path}.rows`, [columns, ...rows].map(lineOf).join('\n'))
  const steps = [...writes.map(({ mode, path }) => `${mode}=${path}`), ...reads.map((path) => `read=${path}`)]
  await run(iotdb.java(['-XX:TieredStopAtLevel=1', join(import.meta.dirname, 'JavaTsFile.java'), ...steps]))
  return reads.map((path) => readFileSync(`${path}.rows`, 'utf8').split('\n').filter(Boolean).map(cellsOf))
}
