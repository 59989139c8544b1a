// Workbooks from XML as it is given, for what no library would write.
import { buffer } from 'node:stream/consumers'
import { ZipFile } from 'yazl'
import { excel } from '../../src/excel/index.ts'
import type { ReadSettings } from '../../src/format.ts'
import { memoryFile, readTable } from '../support/files.ts'

export interface Parts {
  /** By name: the rows, or a whole part if it starts with its declaration. */
  readonly sheets: Readonly<Record<string, string | Buffer>>
  readonly strings?: string
  /** Cell style 1 has the first, as a built-in number or a code. */
  readonly formats?: readonly (number | string)[]
  readonly properties?: string
  readonly hidden?: string
  readonly zip64?: boolean
  readonly stored?: boolean
}

export async function zipOf(files: Record<string, string | Buffer>, { zip64 = false, stored = false } = {}) {
  const zip = new ZipFile()
  for (const [name, content] of Object.entries(files))
    zip.addBuffer(Buffer.from(content), name, { forceZip64Format: zip64, compress: !stored, mtime: new Date(2020, 0) })
  zip.end({ forceZip64Format: zip64, comment: '' })
  return buffer(zip.outputStream)
}

export function workbookOf(parts: Parts): Promise<Buffer> {
  const { sheets, strings = '', formats = [], properties = '', hidden } = parts
  const links = (...items: string[][]) =>
    `<Relationships>${items.map(([kind, to]) => `<Relationship Id="${to}" Type="x/${kind}" Target="${to}"/>`).join('')}</Relationships>`
  const names = Object.keys(sheets)
  const listed = names.map(
    (name, i) => `<sheet name="${name}" r:id="/xl/${i}.xml"${name === hidden ? ' state="hidden"' : ''}/>`,
  )
  const codes = formats.map((code, i) => `<numFmt numFmtId="${200 + i}" formatCode='${code}'/>`)
  const styles = formats.map((code, i) => `<xf numFmtId="${typeof code === 'number' ? code : 200 + i}"/>`)
  const sheetOf = (rows: string | Buffer) =>
    typeof rows !== 'string' || rows.startsWith('<?') ? rows : `<worksheet><sheetData>${rows}</sheetData></worksheet>`
  return zipOf(
    {
      '_rels/.rels': links(['officeDocument', 'xl/book.xml']),
      'xl/book.xml': `<workbook><workbookPr ${properties}/><sheets>${listed.join('')}</sheets></workbook>`,
      'xl/_rels/book.xml.rels': links(
        ['styles', 'styles.xml'],
        ['sharedStrings', 'strings.xml'],
        ...names.map((_, i) => ['worksheet', `/xl/${i}.xml`]),
      ),
      'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
      'xl/Strings.xml': `<sst>${strings}</sst>`,
      ...Object.fromEntries(Object.values(sheets).map((rows, i) => [`xl/${i}.xml`, sheetOf(rows)])),
    },
    parts,
  )
}

/** A string that starts with `<` is the cell's XML. */
export function rowsOf(...rows: (string | number | null)[][]): string {
  const cell = (value: string | number | null) => {
    if (typeof value !== 'string') return value === null ? '<c/>' : `<c><v>${value}</v></c>`
    return value.startsWith('<') ? value : `<c t="inlineStr"><is><t>${value}</t></is></c>`
  }
  return rows.map((row) => `<row>${row.map(cell).join('')}</row>`).join('')
}

export async function read(given: Parts | Uint8Array, settings: ReadSettings = {}) {
  const bytes = given instanceof Uint8Array ? given : await workbookOf(given)
  const { columns, texts, reader, unreadable } = await readTable(excel, memoryFile(bytes, 'a.xlsx'), settings)
  return {
    types: Object.fromEntries(columns.map((column) => [column.name, column.nativeType])),
    values: Object.fromEntries(columns.map((column, i) => [column.name, texts[i]!])),
    notes: reader.notes.map(({ en }) => en).join('\n'),
    unreadable: [...unreadable.values()],
  }
}
