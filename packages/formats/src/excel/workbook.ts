// A workbook's small parts: its sheets, date system and number formats.
import { posix } from 'node:path'
import { formatCount, say } from '@penstock/core'
import { events } from 'sax'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { Archive, damaged, SAVE_AGAIN } from './archive.ts'
import { styleOf, type Style } from './number-format.ts'
import { unescapeText } from './xml-text.ts'

const MAX_PART_BYTES = 64 << 20
const MAX_DEPTH = 100
/** Excel itself stops at some 65,000 styles. */
const MAX_ELEMENTS = 300_000
export const APPLICATION = 'Penstock'

export interface Sheet {
  readonly name: string
  readonly part: string
  readonly hidden: boolean
}

export interface Workbook {
  readonly archive: Archive
  readonly sheets: readonly Sheet[]
  readonly stringsPart: string | undefined
  readonly styles: readonly Style[]
  readonly from1904: boolean
  /** Set if Penstock wrote it and nothing has saved it since. It then has no title rows, and its empty rows are data. */
  readonly own: { readonly header: boolean } | undefined
}

/** Names are without their prefixes. */
interface Element {
  readonly name: string
  readonly parent: string | undefined
  readonly attributes: Readonly<Record<string, string | undefined>>
  text: string
}

const local = (name: string): string => name.slice(name.indexOf(':') + 1)

/** The elements with these names, in order. */
async function elementsOf(archive: Archive, part: string | undefined, ...names: string[]): Promise<Element[]> {
  if (part === undefined) return []
  const found: Element[] = []
  const open: Element[] = []
  const options = { strict: true, maxTagDepth: MAX_DEPTH, events: ['opentag', 'closetag', 'text'] } as const
  try {
    for await (const list of events(archive.read(part, MAX_PART_BYTES), options)) {
      for (const { type, data } of list) {
        const parent = open.at(-1)
        if (type === 'closetag') open.pop()
        else if (type === 'opentag') {
          const attributes = Object.fromEntries(
            Object.entries(data.attributes).map(([key, text]) => [local(key), text]),
          )
          const element = { name: local(data.name), parent: parent?.name, attributes, text: '' }
          open.push(element)
          if (names.includes(element.name)) found.push(element)
          if (found.length > MAX_ELEMENTS) throw new Error(`${part} has more than ${formatCount(MAX_ELEMENTS)} entries`)
        } else if (parent) parent.text += data
      }
    }
  } catch (error) {
    throw damaged(archive.file, error)
  }
  return found
}

interface Link {
  readonly id: string | undefined
  readonly kind: string
  readonly part: string
}

async function linksOf(archive: Archive, part: string): Promise<Link[]> {
  const folder = posix.dirname(part)
  const links = await elementsOf(archive, posix.join(folder, '_rels', `${posix.basename(part)}.rels`), 'Relationship')
  return links.map(({ attributes: { Id, Type = '', Target = '' } }) => ({
    id: Id,
    kind: posix.basename(Type),
    part: posix.resolve('/', folder, Target.replaceAll('\\', '/')).slice(1),
  }))
}

async function stylesOf(archive: Archive, part: string | undefined): Promise<Style[]> {
  const elements = await elementsOf(archive, part, 'numFmt', 'xf')
  const within = (name: string): Element['attributes'][] =>
    elements.filter(({ parent }) => parent === name).map(({ attributes }) => attributes)
  const codes = new Map(within('numFmts').map(({ numFmtId, formatCode }) => [Number(numFmtId), formatCode]))
  return within('cellXfs').map(({ numFmtId = 0 }) => styleOf(Number(numFmtId), codes.get(Number(numFmtId))))
}

export async function openWorkbook(file: InputFile): Promise<Workbook> {
  const archive = await Archive.open(file)
  const partOf = (links: readonly Link[], wanted: string): string | undefined =>
    links.find(({ kind, part }) => kind === wanted && archive.sizeOf(part) !== undefined)?.part
  const rootLinks = archive.sizeOf('_rels/.rels') === undefined ? [] : await linksOf(archive, '')
  const main = partOf(rootLinks, 'officeDocument')
  if (main?.endsWith('.bin')) {
    throw badFile(file, say('this is a binary .xlsb workbook.', '这是二进制的 .xlsb 工作簿。'), SAVE_AGAIN)
  }
  const elements = await elementsOf(archive, main, 'workbook', 'workbookPr', 'sheet', 'definedName')
  if (main === undefined || elements[0]?.name !== 'workbook') {
    throw badFile(file, say('this zip file holds no .xlsx workbook.', '此压缩包中没有 .xlsx 工作簿。'), SAVE_AGAIN)
  }
  const links = await linksOf(archive, main)
  const byId = new Map(links.map((link) => [link.id, link]))
  const sheets = elements.flatMap(({ name: element, attributes: { id, name = '', state = 'visible' } }): Sheet[] => {
    if (element !== 'sheet') return []
    const link = byId.get(id)
    if (!link) throw damaged(file, `sheet "${name}" has no part`)
    return link.kind === 'worksheet' ? [{ name: unescapeText(name), part: link.part, hidden: state !== 'visible' }] : []
  })
  const [application] = await elementsOf(archive, partOf(rootLinks, 'extended-properties'), 'Application')
  const header = elements.some(({ attributes }) => attributes.name === '_xlnm.Print_Titles')
  return {
    archive,
    sheets,
    stringsPart: partOf(links, 'sharedStrings'),
    styles: await stylesOf(archive, links.find(({ kind }) => kind === 'styles')?.part),
    from1904: elements.some(({ attributes: { date1904 } }) => date1904 === '1' || date1904 === 'true'),
    own: application?.text === APPLICATION ? { header } : undefined,
  }
}
