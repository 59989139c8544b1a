import type { Split } from '@penstock/core'
import { FORMATS, type FileReader } from '@penstock/formats'
import { mapConcurrently } from './concurrently.ts'
import type { DataFile } from './host.ts'
import type { Piece } from './selection.ts'

interface Weighed extends Piece {
  readonly bytes: number
}

/** At most `count` runs of files and parts, of about equal size. Only a file larger than its share is opened. */
export async function splitFiles(
  files: readonly DataFile[],
  count: number,
  open: (file: DataFile) => Promise<FileReader>,
): Promise<Split[]> {
  const sum = (sizes: readonly number[]): number => sizes.reduce((total, size) => total + size, 0)
  const largest = sum(files.map(({ size }) => size)) / count
  const weighed = await mapConcurrently(files, async (file): Promise<Weighed[]> => {
    const parts = count > 1 && file.size > largest / 2 && FORMATS[file.format].typed ? (await open(file)).parts : []
    if (parts.length < 2) return [{ file, bytes: file.size }]
    return parts.map(({ bytes }, part) => ({ file, parts: [part, part + 1], bytes }))
  }).then((lists) => lists.flat())

  const share = sum(weighed.map(({ bytes }) => bytes)) / count || 1
  const splits = Array.from({ length: count }, (): Piece[] => [])
  let before = 0
  for (const { file, parts, bytes } of weighed) {
    const pieces = splits[Math.min(Math.floor((before + bytes / 2) / share), count - 1)]!
    const last = pieces.at(-1)
    if (parts && last?.file === file) pieces[pieces.length - 1] = { file, parts: [last.parts![0], parts[1]] }
    else pieces.push({ file, parts })
    before += bytes
  }
  const filled = splits.filter((pieces) => pieces.length > 0)
  return (filled.length > 0 ? filled : [[]]).map((pieces) => ({ pieces }))
}
