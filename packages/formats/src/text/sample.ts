// How much of a delimited file inference looks at.
import { isUtf8 } from 'node:buffer'
import { hasCode, type Localized } from '@penstock/core'
import { compressionOf, encodingName } from './input.ts'
import { BLOCK_BYTES, readRecords } from './blocks.ts'
import { sampleNote } from './messages.ts'
import { blockOf, Records } from './records.ts'
import { isSound, rowsOf, type Delimited, type Shape } from './rows.ts'
import { LF } from './syntax.ts'

/** A file up to this size is seen whole. */
const SAMPLE_BYTES = 8 << 20
const PROBES = 16
const PROBE_BYTES = 32 << 10

export interface Sample {
  readonly whole: boolean
  readonly notes: Localized[]
}

/** Takes some sound records, and says whether more would be of use. Those of a probe have no line numbers. */
export type Look = (block: Records, records: Int32Array, lines: Float64Array | undefined) => boolean

function lookAt(block: Records, shape: Shape, look: Look, isProbe = false): boolean {
  let wantsMore = true
  for (const records of rowsOf(block, shape, (record) => isSound(block, record, shape))) {
    const lines = isProbe ? undefined : new Float64Array(records).map((record) => block.lineOf(record))
    wantsMore = look(block, records, lines)
  }
  return wantsMore
}

/**
 * Pieces from all over the file, each from its first line end. Inside a quoted value that is no record's start, so a
 * piece counts only if each of its lines has `width` fields.
 */
async function probe({ file, extent, split, shape }: Delimited, width: number, look: Look): Promise<number> {
  const step = (file.size - PROBE_BYTES - BLOCK_BYTES) / PROBES
  const places = Array.from({ length: PROBES - (extent.footerLines ? 1 : 0) }, (_, i) => BLOCK_BYTES + (i + 1) * step)
  const pieces = await Promise.all(places.map((at) => file.read(Math.floor(at), PROBE_BYTES)))
  const block = new Records()
  let rows = 0
  for (const piece of pieces) {
    const lines = piece.subarray(piece.indexOf(LF) + 1, piece.lastIndexOf(LF) + 1)
    block.reset(blockOf(lines), 0)
    try {
      split(block, true)
    } catch (error) {
      if (hasCode(error, 'bad-file')) continue
      throw error
    }
    const isEven = block.firsts.subarray(0, block.count).every((_, record) => block.widthOf(record) === width)
    if (!isEven || block.faults.size > 0 || !isUtf8(lines)) continue
    lookAt(block, shape, look, true)
    rows += block.count
  }
  return rows
}

export async function sampleRecords(table: Delimited, look: Look): Promise<Sample> {
  const { file, extent, split, shape } = table
  let canProbe = file.size > SAMPLE_BYTES && !compressionOf(file) && encodingName(extent.encoding) === 'utf-8'
  let [size, rows] = [0, 0]
  for await (const block of readRecords(file, extent, split)) {
    if (!lookAt(block, shape, look) && block.bytes.length > BLOCK_BYTES) return { whole: false, notes: [] }
    size += block.bytes.length
    rows += block.count
    // Values that span lines would make most probes useless.
    canProbe &&= block.lines[block.count] === block.count
    if (!canProbe && size <= SAMPLE_BYTES + BLOCK_BYTES) continue
    const more = canProbe ? await probe(table, block.widthOf(block.count - 1), look) : 0
    return { whole: false, notes: [sampleNote(rows, more)] }
  }
  return { whole: true, notes: [] }
}
