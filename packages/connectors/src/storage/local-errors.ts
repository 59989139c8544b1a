import { PenstockError, say, toProblem } from '@penstock/core'
import { noSuchFile, storeFull, wrongKind } from './errors.ts'

export function hasErrno(error: unknown, ...codes: readonly string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '')
}

/** For `catch`: gives undefined for these codes, and throws the rest. */
export function ignoring(...codes: readonly string[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasErrno(error, ...codes)) throw error
  }
}

export function localError(error: unknown, path: string): PenstockError {
  if (!(error instanceof Error && 'syscall' in error)) return PenstockError.from(toProblem(error))
  if (hasErrno(error, 'ENOENT')) return noSuchFile(path)
  if (hasErrno(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) return storeFull(path)
  if (hasErrno(error, 'ENOTDIR', 'EISDIR', 'EEXIST')) return wrongKind(path)
  if (hasErrno(error, 'EACCES', 'EPERM', 'EROFS')) {
    return new PenstockError(
      'denied',
      say(
        `Penstock has no permission for ${path}, or its disk is read-only.`,
        `Penstock 无权访问 ${path}，或其磁盘为只读。`,
      ),
      say(
        'Give the user that runs Penstock access, or choose another folder.',
        '请为运行 Penstock 的用户授权，或换一个目录。',
      ),
    )
  }
  if (hasErrno(error, 'ENAMETOOLONG')) {
    return new PenstockError(
      'invalid',
      say(`A name in ${path} is too long for its disk.`, `${path} 中的名称超出了磁盘允许的长度。`),
      say('Shorten the name, or the partition value that it comes from.', '请缩短名称或生成该名称的分区值。'),
    )
  }
  if (hasErrno(error, 'EMFILE', 'ENFILE')) {
    return new PenstockError(
      'server',
      say(`Too many files are open to open ${path}.`, `打开的文件过多，无法打开 ${path}。`),
      say('Raise the limit with ulimit -n, or lower the parallelism.', '请用 ulimit -n 提高上限，或降低并行度。'),
    )
  }
  return new PenstockError(
    'server',
    say(`The disk failed at ${path}: ${error.message}`, `访问 ${path} 时磁盘出错：${error.message}`),
    say('Check the disk or mount, then run again.', '请检查磁盘或挂载后重新运行。'),
  )
}
