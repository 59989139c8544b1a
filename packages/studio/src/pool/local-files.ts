// Workers share no disk unless it is mounted on each. A mark in each file root tells which of them see the same files.
import { hash, randomUUID } from 'node:crypto'
import { readFile, writeFile } from 'node:fs/promises'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { manifestOf } from '@penstock/connectors/manifests'
import { listNames, PenstockError, say, type Connection, type FileAccess } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import { conflict } from '../refusal.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'

const MARK = '.penstock-disk'
const WRITE_MS = 200

/** A root that cannot be marked counts as this machine's alone. */
async function markOf(root: string): Promise<string> {
  const path = join(root, MARK)
  await writeFile(path, randomUUID(), { flag: 'wx' }).catch(() => {})
  const read = (): Promise<string> => readFile(path, 'utf8').catch(() => hostname())
  // It is empty while another process is making it.
  return (await read()) || pause(WRITE_MS).then(read)
}

/** The same for processes that have the same folders at the same paths. */
export async function diskOf({ roots }: FileAccess): Promise<string> {
  return hash('sha256', JSON.stringify([roots, await Promise.all(roots.map(markOf))])).slice(0, 12)
}

export function hasLocalFiles(connections: readonly Connection[]): boolean {
  return connections.some(({ connector }) => manifestOf(connector).localFolder)
}

/** One online worker for each disk, of one group or of all. */
function onePerDisk(db: Queries, group?: string): Promise<{ disk: string; name: string }[]> {
  return db.$queryRaw`
    SELECT disk, min(name) AS name FROM "Worker"
    WHERE "onlineUntil" > now() AND "group" = coalesce(${group ?? null}, "group") GROUP BY disk ORDER BY name`
}

/** Fails unless the workers, of one group or of all, see the same local files. */
export async function requireOneDisk(db: Queries, group?: string): Promise<void> {
  const disks = await onePerDisk(db, group)
  if (disks.length <= 1) return
  const names = listNames(disks.map(({ name }) => name))
  throw new PenstockError(
    'invalid',
    say(
      `This needs local files, but the workers of group "${group ?? DEFAULT_GROUP}" do not share a disk: ${names} each have their own.`,
      `此操作需要使用本地文件，但分组“${group ?? DEFAULT_GROUP}”的 Worker 没有共用磁盘：${names} 各有自己的磁盘。`,
    ),
    say(
      'Give the job a worker group that is on one machine, mount the same PENSTOCK_FILE_ROOTS on each, or use S3 or HDFS.',
      '请为作业指定位于同一台机器的 Worker 分组，或在各机器上挂载相同的 PENSTOCK_FILE_ROOTS，或改用 S3、HDFS。',
    ),
  )
}

/** The web server keeps uploads on its own disk, where they are of use only to a worker that shares it. */
export async function requireWorkerOnThisDisk({ db, settings }: Studio): Promise<void> {
  const disks = await onePerDisk(db)
  if (disks.length === 0) return
  const own = await diskOf(settings.fileAccess)
  if (disks.some(({ disk }) => disk === own)) return
  throw conflict(
    say(
      'No worker shares the web server’s disk, so no job could read a file that is uploaded here.',
      '没有 Worker 与 Web 服务共用磁盘，上传到这里的文件无法被任何作业读取。',
    ),
    say(
      'Mount the same PENSTOCK_FILE_ROOTS on the web server and the workers, or use S3 or HDFS.',
      '请在 Web 服务和各 Worker 上挂载相同的 PENSTOCK_FILE_ROOTS，或改用 S3、HDFS。',
    ),
  )
}
