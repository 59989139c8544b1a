// Which files a run converts, and what their TsFiles are called.
import { basename, join, relative, resolve, sep } from 'node:path'
import type { LocalStorage } from '@penstock/connectors/local-storage'
import { listNames } from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { usageError } from '../usage-error.ts'
import type { SourceFormat, TsFileFlags } from './options.ts'

export const NOTE_ENDING = '.error.txt'

interface Found {
  readonly path: string
  readonly size: number
  readonly version: string
}

interface Chosen extends Found {
  /** Its path as the user would type it. */
  readonly shown: string
  /** Its path within the source folder. */
  readonly within: string
  readonly stem: string
  readonly format: SourceFormat
}

export interface Source extends Chosen {
  /** Of `NAME.tsfile`, and of `NAME_1.tsfile` and so on. No two sources' files can have one name. */
  readonly names: { readonly single: string; readonly blocks: string }
}

function formatOf(path: string): SourceFormat | undefined {
  const { format } = parseFileName(basename(path))
  if (format === 'arrow-stream') return 'arrow'
  return format === 'csv' || format === 'parquet' || format === 'arrow' ? format : undefined
}

function stemOf(path: string): string {
  const { stem, format } = parseFileName(basename(path))
  return (format ? stem : stem.replace(/(?<=.)\.[a-z]\w*$/i, '')) || basename(path)
}

/** Names that start with a dot or, with no ending, an underscore are other programs' own, as are Spark's. */
async function filesUnder(storage: LocalStorage, folder: string, avoided: readonly string[]): Promise<Found[]> {
  const { files = [], folders = [] } = (await storage.list(folder)) ?? {}
  const isWanted = (path: string): boolean => !/^\.|^_[^.]*$/.test(basename(path)) && !avoided.includes(resolve(path))
  const found: Found[][] = [files.filter(({ path }) => isWanted(path) && !path.endsWith(NOTE_ENDING))]
  for (const inner of folders.filter(isWanted)) found.push(await filesUnder(storage, inner, avoided))
  return found.flat()
}

/** Notes are kept beside data, so `.txt` counts only for `--format`, and an unknown ending only if no file has a known one. */
function pick(files: readonly Found[], given: SourceFormat | undefined, implied: SourceFormat | undefined): Found[] {
  const format = given ?? implied
  const known = files.filter(
    ({ path }) => formatOf(path) !== undefined && formatOf(path) === (format ?? formatOf(path)),
  )
  const sure = known.filter(({ path }) => given || !/\.(?:txt|dat)(?:\.\w+)?$/i.test(path))
  if (sure.length > 0 || !format) return sure
  return known.length > 0 ? known : files.filter(({ path }) => !parseFileName(basename(path)).format)
}

/** Disks on Windows and macOS take these for one name. */
const folded = (name: string): string => name.normalize().toLowerCase()

function withNames(sources: readonly Chosen[]): Source[] {
  const stems = Map.groupBy(sources, ({ stem }) => folded(stem))
  const numbered = new Set([...stems.keys()].flatMap((stem) => /^(.*)_\d+$/.exec(stem)?.[1] ?? []))
  const taken = new Set([...stems.keys(), ...numbered])
  return sources.map((source) => {
    const stem = folded(source.stem)
    const isShared = stems.get(stem)!.length > 1
    if (!isShared && !numbered.has(stem)) return { ...source, names: { single: source.stem, blocks: source.stem } }
    // The closing mark keeps this name from being taken for another's block.
    let long = source.within.replaceAll(sep, '_').replace(/_\d+$/, '$&~')
    while (taken.has(folded(long))) long += '~'
    taken.add(folded(long))
    return { ...source, names: { single: isShared ? long : source.stem, blocks: long } }
  })
}

export async function findSources(
  storage: LocalStorage,
  flags: TsFileFlags,
  implied: SourceFormat | undefined,
): Promise<{ sources: Source[]; notices: string[] }> {
  const root = resolve(flags.source)
  const format = flags.format ?? implied
  const single = await storage.stat(root)
  if (!single && !(await storage.list(root))) throw usageError(`There is no file or folder ${flags.source}.`)
  if (single && !format && !formatOf(root))
    throw usageError(`The name of ${flags.source} does not say its format. Give --format csv, parquet or arrow.`)
  const avoided = [flags.fail_dir, flags.schema ?? root].map((path) => resolve(path))
  const all = single
    ? [single]
    : (await filesUnder(storage, root, avoided)).filter(({ path }) => !/\.tsfile(?:\.|$)/.test(basename(path)))
  const picked = new Set(single ? all : pick(all, flags.format, implied))
  const others = listNames(all.filter((file) => !picked.has(file)).map(({ path }) => relative(root, path)))
  if (picked.size === 0)
    throw usageError(
      `${flags.source} holds no ${format ?? 'csv, parquet or arrow'} file.${others && ` It has: ${others}.`}`,
    )
  const chosen = Array.from(picked, ({ path, size, version }) => ({
    path,
    size,
    version,
    shown: single ? flags.source : join(flags.source, relative(root, path)),
    within: single ? basename(path) : relative(root, path),
    stem: stemOf(path),
    format: format ?? formatOf(path)!,
  }))
  return { sources: withNames(chosen), notices: others ? [`Left out, by their endings: ${others}.`] : [] }
}
