import { constants, type Stats } from 'node:fs'
import { lstat, open, readdir, rmdir, stat, unlink } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { say } from '@penstock/core'
import type { FileListing, LocalFile, Parsed } from '../api/contract.ts'
import { conflict, notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { checkedName, diskError, isHidden, localFolder } from './paths.ts'

const MOST_LISTED = 10_000

export function toLocalFile(name: string, { size, mtime }: Stats): LocalFile {
  return { name, size, modifiedAt: mtime.toISOString() }
}

export async function listFiles(
  studio: Studio,
  connectionId: string,
  { folder }: Parsed<'listFiles', 'query'>,
): Promise<FileListing> {
  const { path, confinement } = await localFolder(studio, connectionId, folder)
  const all = await readdir(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return []
    throw diskError(error, folder ?? '.')
  })
  const names = all.filter((name) => !isHidden(name)).sort()
  const entries = await Promise.all(
    names.slice(0, MOST_LISTED).map(async (name) => ({
      name,
      // What is out of reach, or has just gone, is left out.
      stats: await confinement
        .target(join(path, name))
        .then((target) => stat(target))
        .catch(() => undefined),
    })),
  )
  return {
    folders: entries.filter(({ stats }) => stats?.isDirectory()).map(({ name }) => name),
    files: entries.flatMap(({ name, stats }) => (stats?.isFile() ? [toLocalFile(name, stats)] : [])),
    more: names.length > MOST_LISTED,
    maxUploadBytes: studio.settings.maxUploadBytes,
  }
}

/** RFC 6266: the exact name as escaped UTF-8, after a plain one for clients that know no better. */
function attachment(name: string): string {
  const escaped = encodeURIComponent(name).replace(/['()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)
  return `attachment; filename="${name.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${escaped}`
}

export async function downloadFile(
  studio: Studio,
  connectionId: string,
  { folder, name }: Parsed<'downloadFile', 'query'>,
): Promise<Response> {
  const { path, confinement } = await localFolder(studio, connectionId, folder)
  const target = await confinement.target(join(path, checkedName(name)))
  // Opening a named pipe would otherwise wait for a writer.
  const file = await open(target, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    (error: unknown) => Promise.reject(diskError(error, name)),
  )
  const stats = await file.stat()
  const hasBytes = stats.isFile() && stats.size > 0
  if (!hasBytes) await file.close()
  if (!stats.isFile()) throw notFound(say('file', '文件'))
  const bytes = hasBytes ? Readable.toWeb(file.createReadStream({ end: stats.size - 1 })) : null
  return new Response(bytes as ReadableStream | null, {
    headers: {
      // Whatever it holds, a browser saves it and never runs it as one of the studio's pages.
      'content-type': 'application/octet-stream',
      'content-disposition': attachment(name),
      'x-content-type-options': 'nosniff',
      'content-length': String(stats.size),
      'cache-control': 'no-store',
    },
  })
}

/** A table's description outlives its files, and would keep a folder that looks empty from ever going. */
async function removeEmptied(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true })
  if (entries.every((entry) => entry.isFile() && /^\..*penstock.*\.json$/.test(entry.name)))
    await Promise.all(entries.map(({ name }) => unlink(join(folder, name))))
  await rmdir(folder)
}

export async function deleteFile(
  studio: Studio,
  connectionId: string,
  { folder, name }: Parsed<'deleteFile', 'query'>,
): Promise<void> {
  const { path, confinement } = await localFolder(studio, connectionId, folder)
  const entry = await confinement.entry(join(path, checkedName(name)))
  if (confinement.keeps(entry)) {
    throw conflict(
      say(`"${name}" is one of the studio’s own folders.`, `“${name}”是 Penstock 自己使用的目录。`),
      say('Delete the files in it instead.', '请改为删除其中的文件。'),
    )
  }
  try {
    await ((await lstat(entry)).isDirectory() ? removeEmptied(entry) : unlink(entry))
  } catch (error) {
    throw diskError(error, name)
  }
}
