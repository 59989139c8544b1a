import { join } from 'node:path'
import { Confinement } from '@penstock/connectors/confine'
import { manifestOf } from '@penstock/connectors/manifests'
import { PenstockError, say } from '@penstock/core'
import { loadConnection } from '../connections/connections.ts'
import { conflict, notFound, Refusal } from '../refusal.ts'
import type { Studio } from '../studio.ts'

const MAX_NAME_BYTES = 255

/** Such names are no tables, and runs keep their staging and commit records under them. */
export function isHidden(name: string): boolean {
  return /^[._]/.test(name)
}

export function checkedName(name: string): string {
  if (/^[^/\\\p{Cc}\p{Cs}]+$/u.test(name) && !isHidden(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES) return name
  const shown = JSON.stringify(name.slice(0, 100))
  throw new PenstockError(
    'invalid',
    say(`${shown} cannot be the name of a file or folder.`, `${shown} 不能用作文件名或目录名。`),
    say(
      `Use up to ${MAX_NAME_BYTES} bytes, with no slash or control character, and start with neither "." nor "_".`,
      `名称不能超过 ${MAX_NAME_BYTES} 字节，不能含有斜杠或控制字符，也不能以“.”或“_”开头。`,
    ),
  )
}

export interface LocalFolder {
  /** With every link followed. It need not exist. */
  readonly path: string
  readonly confinement: Confinement
}

export async function localFolder(studio: Studio, connectionId: string, folder = ''): Promise<LocalFolder> {
  const { connector, options } = await loadConnection(studio, connectionId)
  const own = manifestOf(connector).localFolder?.(options)
  if (own === undefined) {
    throw new PenstockError(
      'invalid',
      say('This connection has no files on the studio’s disk.', '该数据源的文件不在本机磁盘上。'),
      say('Upload and download with a connection to local files.', '请使用本地文件数据源上传和下载。'),
    )
  }
  const confinement = await Confinement.of(studio.settings.fileAccess)
  const path = await confinement.target(join(own, ...folder.split('/').filter(Boolean).map(checkedName)))
  return { path, confinement }
}

/** Says what the disk's refusal means for `name`. Any other error stays as it is. */
export function diskError(error: unknown, name: string): unknown {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ENOENT':
      return notFound(say('file', '文件'))
    case 'EEXIST':
    case 'EISDIR':
    case 'ENOTDIR':
      return conflict(
        say(`A file or folder stands in the way of "${name}".`, `“${name}”与已有的文件或目录冲突。`),
        say('Choose another name or folder.', '请换一个名称或目录。'),
      )
    case 'ENOTEMPTY':
      return conflict(
        say(`The folder "${name}" is not empty.`, `目录“${name}”不是空目录。`),
        say('Delete its files first.', '请先删除其中的文件。'),
      )
    case 'EACCES':
    case 'EPERM':
    case 'EROFS':
      return new PenstockError(
        'denied',
        say(`The studio has no permission for "${name}".`, `Penstock 没有操作“${name}”的权限。`),
        say('Give the user who runs it access to that folder.', '请为运行 Penstock 的用户授予该目录的权限。'),
      )
    case 'ENOSPC':
    case 'EDQUOT':
      return new Refusal(507, {
        code: 'server',
        message: say(`The disk has no room for "${name}".`, `磁盘空间不足，无法保存“${name}”。`),
        remedy: say('Free some space, then try again.', '请释放空间后重试。'),
      })
    default:
      return error
  }
}
