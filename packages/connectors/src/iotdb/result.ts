// A statement's result as batches of stored values: times are counts, dates are numbers and text is bytes.
import { columnBytes, nullColumn, PenstockError, say } from '@penstock/core'
import type { Batch, Column, LogicalType } from '@penstock/core'
import { concatColumns, countSet } from '@penstock/formats/columnar/rows'
import { storedType } from '@penstock/formats/series/stored'
import { isDataType, seriesColumn, type DataType } from '@penstock/formats/series/types'
import { fitColumn, exactly } from '../file-tables/fit-column.ts'
import { changedWhileReading } from '../sql/server-errors.ts'
import type { Struct } from '../thrift/decode.ts'
import { decodeBlock, type Block } from './block.ts'

const BATCH_BYTES = 2 ** 20
const TIME_PLACE = -1

export interface ResultColumn {
  /** As the server spells it. */
  readonly name: string
  readonly dataType: DataType
  /** Among a block's value columns. */
  readonly place: number
}

export const isImpliedTime = ({ place }: ResultColumn): boolean => place === TIME_PLACE

/** In the tree model, a result with times has them first, unasked. */
export function resultColumns(reply: Struct): ResultColumn[] {
  if (!reply.has(3)) return []
  const types = reply.has(6) ? reply.texts(6) : []
  const hasTime = reply.has(5) && !reply.bool(5)
  const cells = reply.has(17) ? reply.cells(17) : undefined
  const places = cells && Array.from(cells.starts, (start) => cells.view.getInt32(start))
  const columns = reply.texts(3).map((name, i): ResultColumn => {
    const type = types[i] ?? ''
    return { name, dataType: isDataType(type) ? type : 'TEXT', place: places?.[i] ?? i }
  })
  return hasTime ? [{ name: 'Time', dataType: 'TIMESTAMP', place: TIME_PLACE }, ...columns] : columns
}

function wireType(dataType: DataType): LogicalType {
  const { type } = seriesColumn('', dataType, undefined)
  return type.kind === 'text' ? { kind: 'binary' } : storedType(type)
}

function columnIn(block: Block, { name, place }: ResultColumn, type: LogicalType): Column {
  const column = place === TIME_PLACE ? block.time : block.values[place]
  if (!column) throw changedWhileReading(name)
  // NULLs may come as any type.
  if (countSet(column.validity, block.length) === 0) return nullColumn(type, block.length)
  const refuse = (): never => {
    throw changedWhileReading(name)
  }
  return fitColumn(column, type, exactly(refuse))
}

function checkedBlock(bytes: Uint8Array): Block {
  try {
    return decodeBlock(bytes)
  } catch (error) {
    const { message } = error as Error
    throw new PenstockError(
      'server',
      say(`IoTDB sent rows that cannot be read (${message}).`, `IoTDB 返回的数据无法解析（${message}）。`),
      say('Check that the server is version 2.0.5 or later.', '请确认服务器版本不低于 2.0.5。'),
    )
  }
}

/** Blocks are small, so several make a batch. */
export async function* storedBatches(
  blocks: AsyncIterable<Uint8Array>,
  columns: readonly ResultColumn[],
): AsyncGenerator<Batch> {
  const types = columns.map(({ dataType }) => wireType(dataType))
  let held: Column[][] = []
  let [length, bytes] = [0, 0]
  const take = (): Batch => {
    const batch = { length, columns: columns.map((_, i) => concatColumns(held.map((part) => part[i]!))) }
    ;[held, length, bytes] = [[], 0, 0]
    return batch
  }
  for await (const encoded of blocks) {
    const block = checkedBlock(encoded)
    if (block.length === 0) continue
    const part = columns.map((column, i) => columnIn(block, column, types[i]!))
    held.push(part)
    length += block.length
    bytes += part.reduce((sum, column) => sum + columnBytes(column), block.length)
    if (bytes >= BATCH_BYTES) yield take()
  }
  if (length > 0) yield take()
}
