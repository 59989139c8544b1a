import { say, type Batch, type Localized } from '@penstock/core'
import { Grid, NO_COLUMN } from '../json/grid.ts'
import { needsComma, useComma } from '../json/sample.ts'
import { asBuffer, parseBatch, shown } from '../text/index.ts'
import type { Description } from './describe.ts'
import { columnLetters, MAX_COLUMNS, NUMBER, SheetRows, UNCALCULATED } from './sheet-rows.ts'
import type { Sheet, Workbook } from './workbook.ts'

const BATCH_BYTES = 1 << 20

const NO_RESULT = say(
  'its formula has no saved result. Open the workbook in Excel and save it.',
  '其中的公式没有保存计算结果。请用 Excel 打开工作簿并保存。',
)

function outsideTable(text: string): Localized {
  return say(
    `${shown(text)} lies outside the table. Give its column a name in the header row, or delete it.`,
    `${shown(text)} 位于表格之外。请在表头行为该列命名，或删除它。`,
  )
}

export async function* readSheet(
  workbook: Workbook,
  sheet: Sheet,
  description: Description,
  asked: readonly number[],
): AsyncGenerator<Batch> {
  const columns = asked.map((i) => description.columns[i]!)
  const places = asked.map((i) => description.places[i]!)
  const { above, below } = description
  const commas = columns.map(needsComma)
  const grid = new Grid(MAX_COLUMNS, description.places, places)
  const numbers = new Float64Array(grid.capacity)
  const rows = new SheetRows(workbook, sheet)
  const { row, texts } = rows
  let unreadable = new Map<number, Localized>()

  const cellAt = (index: number, place: number): Localized => {
    const [{ name }, cell] = [workbook.archive.file, `${columnLetters(place)}${numbers[index]}`]
    return say(`${name}, sheet "${sheet.name}", cell ${cell}`, `${name}，工作表 "${sheet.name}"，单元格 ${cell}`)
  }
  const refuse = (place: number, why: Localized): void => {
    const cell = cellAt(grid.count, place)
    if (!unreadable.has(grid.count)) unreadable.set(grid.count, say(`${cell.en}: ${why.en}`, `${cell.zh}：${why.zh}`))
  }
  const addRow = (): void => {
    numbers[grid.count] = rows.number
    for (let i = 0; i < row.count; i++) {
      const place = row.places[i]!
      const lane = grid.lanes[place]!
      const start = row.starts[i]!
      const end = row.ends[i]!
      if (lane === NO_COLUMN && end > start)
        refuse(place, outsideTable(asBuffer(texts.bytes).toString('utf8', start, end)))
      if (lane < 0) continue
      if (row.kinds[i] === NUMBER && commas[lane]) useComma(texts.bytes, start, end)
      if (row.kinds[i] === UNCALCULATED) refuse(place, NO_RESULT)
      else grid.set(lane, start, end)
    }
    grid.count++
  }
  const take = (): Batch => {
    const cells = grid.cells(rows.takeTexts())
    const batch = parseBatch(grid.count, cells, columns, (index, i) => cellAt(index, places[i]!), unreadable)
    unreadable = new Map()
    grid.clear()
    return batch
  }

  try {
    while (!rows.finished) {
      const { length } = texts
      if (!rows.next()) await rows.advance()
      else if (rows.number <= above || rows.number >= below || (rows.isBlank && !workbook.own)) texts.length = length
      else addRow()
      if (grid.count === grid.capacity || texts.length >= BATCH_BYTES) yield take()
    }
    await rows.verify()
    if (grid.count > 0) yield take()
  } finally {
    await rows.close()
  }
}
