// The fixed parts of a workbook that has one sheet.
import { isTemporal, type ColumnSchema, type LogicalType } from '@penstock/core'
import { EXCEL_DIGITS } from './numbers.ts'
import { APPLICATION } from './workbook.ts'
import { escapeText } from './xml-text.ts'

export const SHEET_PART = 'xl/worksheets/sheet1.xml'

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
const SCHEMAS = 'http://schemas.openxmlformats.org'
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`
const LINKS = `${SCHEMAS}/officeDocument/2006/relationships`
const FIRST_CUSTOM_FORMAT = 164

/** The first styles. Text has the text format, so that it stays text when someone edits its cell. */
export const TEXT_STYLE = 1
export const HEADER_STYLE = 2
const FIRST_CUSTOM_STYLE = 3

/** Undefined for Excel's general format, which would show a long whole number with an exponent. */
function formatCode(type: LogicalType): string | undefined {
  const fraction = isTemporal(type) && type.precision > 0 ? '.000' : ''
  switch (type.kind) {
    case 'int':
      return '0'
    case 'decimal':
      return type.scale === 0 ? '0' : `0.${'0'.repeat(Math.min(type.scale, EXCEL_DIGITS))}`
    case 'date':
      return 'yyyy\\-mm\\-dd'
    case 'timestamp':
      return `yyyy\\-mm\\-dd\\ hh:mm:ss${fraction}`
    case 'time':
      return `hh:mm:ss${fraction}`
    case 'duration':
      return `[h]:mm:ss${fraction}`
    default:
      return undefined
  }
}

export interface Styles {
  readonly xml: string
  /** The style of each column's cells that are not text. */
  readonly byColumn: readonly number[]
}

export function stylesFor(columns: readonly ColumnSchema[]): Styles {
  const wanted = columns.map(({ type }) => formatCode(type))
  const codes = [...new Set(wanted)].filter((code) => code !== undefined)
  const style = (format: number, font = 0): string =>
    `<xf numFmtId="${format}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`
  const list = (name: string, items: readonly string[]): string =>
    items.length === 0 ? '' : `<${name} count="${items.length}">${items.join('')}</${name}>`
  const lists = [
    list(
      'numFmts',
      codes.map((code, i) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + i}" formatCode="${code}"/>`),
    ),
    list(
      'fonts',
      ['', '<b/>'].map((bold) => `<font>${bold}<sz val="11"/><name val="Calibri"/></font>`),
    ),
    list(
      'fills',
      ['none', 'gray125'].map((pattern) => `<fill><patternFill patternType="${pattern}"/></fill>`),
    ),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', [style(0), style(49), style(49, 1), ...codes.map((_, i) => style(FIRST_CUSTOM_FORMAT + i))]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
  ]
  return {
    xml: `${DECLARATION}<styleSheet ${MAIN}>${lists.join('')}</styleSheet>`,
    byColumn: wanted.map((code) => (code === undefined ? 0 : FIRST_CUSTOM_STYLE + codes.indexOf(code))),
  }
}

function links(...targets: (readonly [kind: string, target: string])[]): string {
  const items = targets.map(
    ([kind, target], i) => `<Relationship Id="rId${i + 1}" Type="${LINKS}/${kind}" Target="${target}"/>`,
  )
  return `${DECLARATION}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`
}

export function fixedParts(sheet: string, header: boolean, styles: Styles): Record<string, string> {
  const name = escapeText(sheet).replaceAll('"', '&quot;')
  const part = (path: string, type: string): string =>
    `<Override PartName="/${path}" ContentType="application/vnd.openxmlformats-officedocument.${type}+xml"/>`
  const titles = `<definedName name="_xlnm.Print_Titles" localSheetId="0">'${name.replaceAll("'", "''")}'!$1:$1</definedName>`
  return {
    '[Content_Types].xml': [
      `${DECLARATION}<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      part('xl/workbook.xml', 'spreadsheetml.sheet.main'),
      part(SHEET_PART, 'spreadsheetml.worksheet'),
      part('xl/styles.xml', 'spreadsheetml.styles'),
      part('docProps/app.xml', 'extended-properties'),
      '</Types>',
    ].join(''),
    '_rels/.rels': links(['officeDocument', 'xl/workbook.xml'], ['extended-properties', 'docProps/app.xml']),
    'docProps/app.xml': [
      `${DECLARATION}<Properties xmlns="${SCHEMAS}/officeDocument/2006/extended-properties">`,
      `<Application>${APPLICATION}</Application></Properties>`,
    ].join(''),
    'xl/workbook.xml': [
      `${DECLARATION}<workbook ${MAIN} xmlns:r="${LINKS}"><bookViews><workbookView/></bookViews>`,
      `<sheets><sheet name="${name}" sheetId="1" r:id="rId1"/></sheets>`,
      header ? `<definedNames>${titles}</definedNames>` : '',
      '</workbook>',
    ].join(''),
    'xl/_rels/workbook.xml.rels': links(['worksheet', 'worksheets/sheet1.xml'], ['styles', 'styles.xml']),
    'xl/styles.xml': styles.xml,
  }
}

/** In a column that is too narrow, Excel shows a number or a date as ####. */
export function sheetStart(columns: readonly ColumnSchema[], header: boolean): string {
  const widths = columns.map(({ type: { kind } }, i) => {
    const width = kind === 'timestamp' || kind === 'instant' || kind === 'uuid' ? 26 : 18
    return `<col min="${i + 1}" max="${i + 1}" width="${width}" customWidth="1"/>`
  })
  const frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
  return [
    `${DECLARATION}<worksheet ${MAIN}>`,
    `<sheetViews><sheetView workbookViewId="0">${header ? frozen : ''}</sheetView></sheetViews>`,
    widths.length > 0 ? `<cols>${widths.join('')}</cols>` : '',
    '<sheetData>',
  ].join('')
}

export const SHEET_END = '</sheetData></worksheet>'
