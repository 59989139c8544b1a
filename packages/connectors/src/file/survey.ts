// A first look at a place: its format, its note, and which of its files are the table's. No file is opened.
import { posix } from 'node:path'
import { listNames, PenstockError, say, type Localized, type Purpose } from '@penstock/core'
import { FORMATS, readOptions, writeOptions, type FormatName } from '@penstock/formats'
import { committedFiles, type CommittedFiles } from '../file-tables/committed-files.ts'
import { commitTagOf } from '../file-tables/file-names.ts'
import type { DataFile } from '../file-tables/host.ts'
import type { Storage } from '../storage/storage.ts'
import { isMember, optionsFor, settingsToReadBack, type Details } from './details.ts'
import { areAlike, formatsAmong, mixedFormats, type FileKind, type FileKinds } from './file-kinds.ts'
import { listPlace } from './listing.ts'
import type { FileSinkOptions, FileSourceOptions } from './manifest.ts'
import { baseOf, notePathOf, tableFoldersOf, type Place } from './place.ts'
import { locationOf } from './scan.ts'
import { readNote, type TableNote } from './table-note.ts'

export interface Request extends Place {
  readonly side: Purpose['side']
  readonly options: FileSourceOptions & FileSinkOptions
}

export interface Survey {
  readonly details: Details
  /** Their layouts and partition values are yet to be set. */
  readonly files: readonly DataFile[]
  readonly note: TableNote | undefined
  readonly notes: readonly Localized[]
}

const UNSET = { format: 'csv', settings: {}, match: 'every-name', values: [] } as const

function look(storage: Storage, place: Place): Promise<CommittedFiles> {
  return committedFiles({ storageOf: () => storage }, async () => {
    const { files, work, holds } = await listPlace(storage, place)
    return {
      files: files.map((file) => ({ ...file, ...locationOf(file.path), ...UNSET })),
      work: work.map(locationOf),
      admit: (file: DataFile) => (holds(file.path) ? file : undefined),
    }
  })
}

async function noteFor(storage: Storage, place: Place, found: CommittedFiles): Promise<TableNote | undefined> {
  const { files } = found
  const at = (owner: Place): Promise<TableNote | undefined> =>
    readNote(storage, found.placesOf(locationOf(notePathOf(owner))))
  const hasOwn = files.some(({ path }) => commitTagOf(path))
  if (place.kind === 'file' && !hasOwn) {
    const note = files[0] && (await at(place))
    return note?.size === files[0]?.size ? note : undefined
  }
  // A part of a table, such as one partition, has that table's types.
  const folders = hasOwn ? tableFoldersOf(baseOf(place)) : place.kind === 'folder' ? [place.path] : []
  for (const path of folders) {
    const note = await at({ kind: 'folder', path })
    if (note) return note
  }
  return undefined
}

function unsupported(url: string): PenstockError {
  return new PenstockError(
    'bad-file',
    say(`${url} has no format that Penstock knows.`, `无法识别 ${url} 的格式。`),
    say(
      'Unpack it, or save it as CSV or .xlsx. If it only has an unusual name, choose its format.',
      '请先解压，或另存为 CSV 或 .xlsx；如果只是文件名特殊，请指定文件格式。',
    ),
  )
}

function formatOf(
  request: Request,
  kinds: readonly FileKind[],
  note: TableNote | undefined,
  url: string,
): FormatName | undefined {
  const { side, kind, options } = request
  if (side === 'source' || kind === 'file') {
    const chosen = options.format ?? note?.format
    if (chosen) return chosen
  } else if (note) return note.format
  const found = formatsAmong(kinds, side === 'source' || kind === 'file')
  if (found.some((format) => areAlike(format, options.format))) return options.format
  if (found.length > 1) throw mixedFormats(url, found)
  return found[0]
}

/** What a sink takes for the table's, it may remove, so it takes only what plainly is. */
function takesOf(
  { side, kind, options }: Request,
  format: FormatName,
  kinds: readonly FileKind[],
  hasNote: boolean,
): Details['takes'] {
  if (kind === 'file' || (kind === 'pattern' && options.format)) return 'all'
  if (side === 'sink' || hasNote) return 'firm'
  return kinds.some((found) => areAlike(found.format, format)) || FORMATS[format].typed ? 'weak' : 'unknown'
}

/** Undefined where there is no table. */
export async function survey(storage: Storage, fileKinds: FileKinds, request: Request): Promise<Survey | undefined> {
  const { side, kind, path, options } = request
  const found = await look(storage, request)
  const all = found.files
  const note = await noteFor(storage, request, found)
  const kinds = kind === 'file' && all[0] ? [await fileKinds.of(all[0], true)] : await fileKinds.all(all)
  const format = formatOf(request, kinds, note, storage.urlOf(path))
  const takes = format && takesOf(request, format, kinds, note !== undefined)
  const strange = all.find((_, i) => kinds[i]!.unsupported) ?? (!format && kind !== 'folder' ? all[0] : undefined)
  if (strange && side === 'source' && !note && (!options.format || kind === 'file'))
    throw unsupported(storage.urlOf(strange.path))
  if (!format || !takes) return undefined

  const files = all.filter((_, i) => isMember({ format, takes }, kinds[i]!))
  // An empty file in a target's place, as a script leaves one, is no table yet.
  const isPlaceholder = side === 'sink' && kind === 'file' && files[0]?.size === 0
  if ((files.length === 0 || isPlaceholder) && !note) return undefined
  const read = optionsFor(readOptions, options)
  const readOwn = note && { ...settingsToReadBack(format, note.settings), ...(side === 'source' && read) }
  const write = note?.settings ?? optionsFor(writeOptions, options)
  const taken = new Set(files)
  const others = listNames(
    all.filter((file) => !taken.has(file)).map((file) => posix.relative(baseOf(request), file.path)),
  )
  const { title } = FORMATS[format]
  return {
    details: { kind, path, format, takes, read, readOwn, write, ending: note?.ending, hasNote: note !== undefined },
    files,
    note,
    notes: others
      ? [say(`Only ${title} files are read. Left out: ${others}.`, `只读取 ${title} 文件，已略过：${others}。`)]
      : [],
  }
}
