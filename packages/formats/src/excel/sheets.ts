// Which sheets hold cells, and which one to read.
import { listNames, PenstockError, say, type Localized } from '@penstock/core'
import { SheetRows } from './sheet-rows.ts'
import type { Sheet, Workbook } from './workbook.ts'

const GLANCE_BYTES = 64 << 10
const GLANCE_ROWS = 50

/** How many cells the fullest of a sheet's first rows has, counting no further than two. */
async function breadthOf(workbook: Workbook, sheet: Sheet): Promise<number> {
  const rows = new SheetRows(workbook, sheet, true)
  let [most, seen] = [0, 0]
  try {
    while (most < 2 && seen < GLANCE_ROWS && !rows.finished) {
      if (!rows.next()) await rows.advance(GLANCE_BYTES)
      else if (!rows.isBlank) [most, seen] = [Math.max(most, rows.row.count), seen + 1]
      rows.texts.length = 0
    }
    return most
  } finally {
    await rows.close()
  }
}

export async function sheetsWithCells(workbook: Workbook): Promise<(Sheet & { readonly isTable: boolean })[]> {
  const found = []
  for (const sheet of workbook.sheets) {
    const breadth = await breadthOf(workbook, sheet)
    if (breadth > 0) found.push({ ...sheet, isTable: breadth > 1 })
  }
  return found
}

function sheetNamed({ sheets, archive: { file } }: Workbook, wanted: string): Sheet {
  const sheet = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())
  if (sheet) return sheet
  const names = listNames(
    sheets.map(({ name }) => name),
    20,
  )
  throw new PenstockError(
    'not-found',
    say(`${file.name} has no sheet named "${wanted}".`, `${file.name} 中没有名为 "${wanted}" 的工作表。`),
    say(`Choose one of: ${names}.`, `请选择以下之一：${names}。`),
  )
}

/** Unless one is named, the first that is shown and has more than one column, since a sheet of notes often comes first. */
export async function chooseSheet(
  workbook: Workbook,
  wanted: string | undefined,
): Promise<[Sheet | undefined, Localized[]]> {
  if (wanted !== undefined) return [sheetNamed(workbook, wanted), []]
  const filled = workbook.sheets.length > 1 ? await sheetsWithCells(workbook) : []
  const visible = filled.filter(({ hidden }) => !hidden)
  const sheet = visible.find(({ isTable }) => isTable) ?? visible[0] ?? filled[0]
  if (!sheet || filled.length === 1) return [sheet ?? workbook.sheets[0], []]
  const others = listNames(filled.filter((other) => other !== sheet).map(({ name }) => name))
  const note = say(
    `Only the sheet "${sheet.name}" is read. These have cells too: ${others}. Choose one with the "sheet" option.`,
    `只读取工作表 "${sheet.name}"。以下工作表也有内容：${others}。可用 sheet 选项选择。`,
  )
  return [sheet, [note]]
}
