import { randomUUID } from 'node:crypto'
import { link, lstat, mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { formatCount, PenstockError, say } from '@penstock/core'
import type { LocalFile, Parsed } from '../api/contract.ts'
import { requireWorkerOnThisDisk } from '../pool/local-files.ts'
import { conflict, Refusal } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { toLocalFile } from './files.ts'
import { checkedName, diskError, localFolder } from './paths.ts'

const PARTIAL = '.penstock-upload-'
const ABANDONED_AFTER_MS = 3_600_000

function tooLarge(maxBytes: number): Refusal {
  const limit = `${formatCount(maxBytes / 2 ** 20)} MiB`
  return new Refusal(413, {
    code: 'invalid',
    message: say(`The file is larger than ${limit}.`, `文件超过了 ${limit}。`),
    remedy: say(
      'Compress or split it, copy it into the folder directly, or raise PENSTOCK_MAX_UPLOAD_MB.',
      '请压缩或拆分文件、直接复制到该目录，或调大 PENSTOCK_MAX_UPLOAD_MB。',
    ),
  })
}

function taken(name: string): Refusal {
  return conflict(
    say(`"${name}" is already in this folder.`, `该目录中已有“${name}”。`),
    say('Replace it, or upload under another name.', '请选择替换，或改用其他名称上传。'),
  )
}

async function* wholeBody({ body, headers }: Request, maxBytes: number): AsyncGenerator<Uint8Array> {
  const stated = headers.get('content-length')
  let size = 0
  let broken = false
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length
      if (size > maxBytes) break
      yield chunk
    }
  } catch {
    broken = true
  }
  if (size > maxBytes) throw tooLarge(maxBytes)
  if (broken || (stated !== null && size !== Number(stated))) {
    throw new PenstockError(
      'invalid',
      say('The upload broke off, so nothing was kept.', '上传中断，未保存任何内容。'),
      say('Upload the file again.', '请重新上传。'),
    )
  }
}

/** Removes what uploads left behind when their web server died. */
async function dropAbandoned(folder: string): Promise<void> {
  for (const name of (await readdir(folder)).filter((entry) => entry.startsWith(PARTIAL))) {
    const stats = await lstat(join(folder, name)).catch(() => undefined)
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) await rm(join(folder, name), { force: true })
  }
}

/** Streams into a hidden file, which gets its name once it is whole and on the disk. */
export async function uploadFile(
  studio: Studio,
  connectionId: string,
  { folder, name, ifExists }: Parsed<'uploadFile', 'query'>,
  request: Request,
): Promise<LocalFile> {
  const { maxUploadBytes } = studio.settings
  if (Number(request.headers.get('content-length')) > maxUploadBytes) throw tooLarge(maxUploadBytes)
  const { path, confinement } = await localFolder(studio, connectionId, folder)
  await requireWorkerOnThisDisk(studio)
  const entry = await confinement.entry(join(path, checkedName(name)))
  if (ifExists === 'refuse' && (await lstat(entry).catch(() => undefined))) throw taken(name)

  const partial = join(path, PARTIAL + randomUUID())
  try {
    await mkdir(path, { recursive: true })
    await dropAbandoned(path)
    await writeFile(partial, wholeBody(request, maxUploadBytes), { flag: 'wx', flush: true })
    const stats = await stat(partial)
    // Unlike a rename, a link fails if another upload has taken the name in the meantime.
    await (ifExists === 'replace' ? rename(partial, entry) : link(partial, entry))
    return toLocalFile(name, stats)
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    throw code === 'EEXIST' && syscall === 'link' ? taken(name) : diskError(error, name)
  } finally {
    await rm(partial, { force: true }).catch(() => undefined)
  }
}
