// What every store says alike.
import { PenstockError, say } from '@penstock/core'

export function noSuchFile(url: string): PenstockError {
  return new PenstockError(
    'not-found',
    say(`There is no file ${url}.`, `文件 ${url} 不存在。`),
    say('Check the path, and that nothing moved the file meanwhile.', '请检查路径，并确认文件未在此期间被移走。'),
  )
}

export function endsEarly(url: string, end: number): PenstockError {
  return new PenstockError(
    'bad-file',
    say(`${url} ends before byte ${end}.`, `${url} 在第 ${end} 字节之前就结束了。`),
    say(
      'It is cut short, or changed while it was read. Get a whole copy.',
      '文件被截断或在读取时被修改，请重新获取完整的文件。',
    ),
  )
}

export function storeFull(url: string): PenstockError {
  return new PenstockError(
    'server',
    say(`There is no room to write ${url}: the disk or the quota is full.`, `没有空间写入 ${url}：磁盘或配额已满。`),
    say('Free some space, then run again.', '请释放空间后重新运行。'),
  )
}

export function wrongKind(url: string): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `${url} cannot be used: a file stands where a folder is needed, or a folder where a file is.`,
      `无法使用 ${url}：需要目录的位置是文件，或需要文件的位置是目录。`,
    ),
    say('Choose another path, or move what is in the way.', '请换一个路径，或移走占用该位置的内容。'),
  )
}

export function changedWhileRead(url: string): PenstockError {
  return new PenstockError(
    'transient',
    say(`${url} was replaced while it was being read.`, `${url} 在读取过程中被替换。`),
    say('Run again once it is complete.', '请等文件写完后重新运行。'),
  )
}
