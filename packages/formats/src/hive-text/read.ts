import { say } from '@penstock/core'
import type { FileReader, InputFile, ReadSettings } from '../format.ts'
import { TypeGuess } from '../text/guess.ts'
import { areNumbered, HEADER_ROWS, nameColumns, usualLength } from '../text/header.ts'
import { emptyFile } from '../text/messages.ts'
import type { parseCells } from '../text/parse.ts'
import { readRecords } from '../text/blocks.ts'
import { checkWidth, type Splitter } from '../text/records.ts'
import { readerOf, type Shape } from '../text/rows.ts'
import { byteSet, CR, LF } from '../text/syntax.ts'
import { sampleRecords } from '../text/sample.ts'
import { givenTypes, settleColumns, type SettledColumns } from '../text/settle.ts'
import { plainColumn } from '../text/text-column.ts'
import { Decoder, lengthOrNull } from './decode.ts'
import { checkLevels, syntaxOf, type Syntax } from './syntax.ts'

/** Hive finds the lines first, so no escape protects a line end. A line has at most `most` fields. */
function hiveSplitter(file: InputFile, { separators, escape, nullText }: Syntax, most = Infinity): Splitter {
  const separator = separators[0]!
  const stops = byteSet([separator, escape, CR, LF])
  return (records, isLast) => {
    const { bytes } = records
    const end = bytes.length - 1
    let [at, start, used, field, first] = [0, 0, 0, 0, 0]
    while (used < end) {
      while (stops[bytes[at]!] === 0) at++
      const byte = bytes[at]!
      if (byte === separator) {
        if (field - first < most - 1) {
          records.setField(field++, start, lengthOrNull(bytes, start, at, nullText))
          checkWidth(file, records, field)
          start = at + 1
        }
        at++
      } else if (byte === escape) at += bytes[at + 1] === LF || bytes[at + 1] === CR ? 1 : 2
      else if (!isLast && at >= (byte === CR ? end - 1 : end)) break
      else {
        records.setField(field++, start, lengthOrNull(bytes, start, at, nullText))
        records.endRecord(field, records.count + 1)
        first = field
        used = start = at += byte === CR && bytes[at + 1] === LF ? 2 : 1
      }
    }
    return Math.min(used, end)
  }
}

async function usualWidth(file: InputFile, settings: ReadSettings, split: Splitter): Promise<number> {
  for await (const block of readRecords(file, settings, split)) return usualLength(block.rows(HEADER_ROWS))
  throw emptyFile(file)
}

const shapeOf = (width: number, { raggedLines }: ReadSettings): Shape => ({ least: width, most: width, raggedLines })

/** For a file that belongs to no table. */
async function infer(file: InputFile, settings: ReadSettings, split: Splitter): Promise<SettledColumns> {
  const width = settings.expected?.length || (await usualWidth(file, settings, split))
  const guesses = Array.from({ length: width }, () => new TypeGuess())
  const table = { file, extent: settings, split, shape: shapeOf(width, settings) }
  const sample = await sampleRecords(table, (block, records, lines) => {
    for (const [place, guess] of guesses.entries()) guess.addCells(block.cells(records, place), lines)
    return true
  })
  const found = settleColumns(nameColumns(guesses.map(() => null)), guesses, settings, { ...sample, byPlace: true })
  const numbered = say('Hive text has no header, so the columns are numbered.', 'Hive 文本没有表头，字段按序号命名。')
  return { ...found, notes: [numbered, ...found.notes, ...sample.notes] }
}

/** A table's types were chosen by someone, so its INT column reads 007 as 7, as Hive does. */
function tableColumns(settings: ReadSettings): SettledColumns | undefined {
  const names = settings.expected?.map(({ name }) => name) ?? []
  if (areNumbered(names)) return undefined
  const columns = givenTypes(names, settings, true).map((given, place) => plainColumn(names[place]!, given!.type, true))
  return { columns, notes: [], settled: {} }
}

export async function openHiveText(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  const syntax = syntaxOf(settings)
  const split = hiveSplitter(file, syntax, settings.lastColumnTakesRest ? settings.expected?.length : undefined)
  const { columns, notes, settled } = tableColumns(settings) ?? (await infer(file, settings, split))
  for (const { schema } of columns) checkLevels(schema.name, schema.type, syntax)
  const decoder = new Decoder(syntax)
  const parse: typeof parseCells = (cells, column, onOddity) => decoder.decode(cells, column, 1, onOddity)
  const shape = shapeOf(columns.length, settings)
  return readerOf({ file, extent: settings, split, shape, columns, parse }, { notes, settled })
}
