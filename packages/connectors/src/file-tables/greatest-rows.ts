// The rows with the greatest values of a column, read from as few parts as their bounds allow.
import { takeColumn, topRows } from '@penstock/core'
import type { Batch, Column } from '@penstock/core'

import { FORMATS } from '@penstock/formats'
import { concatBatches } from '@penstock/formats/columnar/rows'
import { mapConcurrently } from './concurrently.ts'
import { order } from './conditions.ts'
import { valueOf } from './fit-column.ts'
import type { DataFile } from './host.ts'
import type { Piece, Selection } from './selection.ts'
import { spanByName, type TableFile } from './table-file.ts'

interface Candidate extends Piece {
  /** No value in it is greater. */
  readonly ceiling: Column | undefined
}

type Open = (file: DataFile) => Promise<TableFile>

async function candidatesIn(piece: Piece, selection: Selection, open: Open): Promise<Candidate[]> {
  const { file } = piece
  const column = selection.columns.at(-1)!
  const level = selection.table.partitionKeys?.indexOf(column.name) ?? -1
  const known = level < 0 ? spanByName(file, column)?.greatest : valueOf(file.values[level] ?? null, column.type)
  if (known || !FORMATS[file.format].typed) return [{ ...piece, ceiling: known?.outliers ? undefined : known }]
  const opened = await open(file)
  return selection
    .partsOf(opened, piece.parts)
    .map((part) => ({ file, parts: [part, part + 1], ceiling: opened.spanOf(column, part).greatest }))
}

/** The selection's last column is the one to order by. */
export async function greatestRows(
  pieces: readonly Piece[],
  selection: Selection,
  limit: number,
  open: Open,
): Promise<Batch | undefined> {
  const candidates = (await mapConcurrently(pieces, (piece) => candidatesIn(piece, selection, open))).flat()
  candidates.sort(({ ceiling: a }, { ceiling: b }) => (a && b ? order(b, a) : Number(!b) - Number(!a)))
  let best: Batch | undefined
  let last: { file: DataFile; opened: TableFile } | undefined
  for (const { file, parts, ceiling } of candidates) {
    const toBeat = best?.length === limit ? takeColumn(best.columns.at(-1)!, [limit - 1]) : undefined
    if (toBeat && ceiling && order(ceiling, toBeat) <= 0) break
    if (last?.file !== file) last = { file, opened: await open(file) }
    for await (const batch of selection.rowsOf(last.opened, selection.partsOf(last.opened, parts))) {
      const top = topRows(batch, limit)
      best = topRows(concatBatches(best ? [best, top] : [top]), limit)
    }
  }
  return best?.length ? { length: best.length, columns: best.columns.slice(0, -1) } : undefined
}
