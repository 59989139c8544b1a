// UTF-8 into a text file's bytes.
import type { Transform } from 'node:stream'
import { finished } from 'node:stream/promises'
import { constants, createGzip, createZstdCompress } from 'node:zlib'
import { PenstockError, say } from '@penstock/core'
import type { Output } from '../format.ts'
import type { Compression, WriteOptions } from '../options.ts'
import { asBuffer, encodingName } from './input.ts'
import { BYTE_ORDER_MARK, matchesAt } from './syntax.ts'

export interface TextOutput {
  /** UTF-8, of whole characters. The buffer may be kept. */
  write(text: Uint8Array): Promise<void>
  end(): Promise<void>
}

const chunkSize = 256 << 10
const COMPRESSORS: Partial<Record<Compression, () => Transform>> = {
  // Higher levels take three times as long, for a tenth less.
  gzip: () => createGzip({ chunkSize, level: 3 }),
  zstd: () => createZstdCompress({ chunkSize, params: { [constants.ZSTD_c_checksumFlag]: 1 } }),
}

function compressed(output: Output, compression: Compression): TextOutput {
  if (compression === 'none') return { write: output, end: async () => {} }
  const stream = COMPRESSORS[compression]?.()
  if (!stream) {
    throw new PenstockError(
      'invalid',
      say(`Text files cannot be compressed with ${compression}.`, `文本文件不支持 ${compression} 压缩。`),
      say('Choose none, gzip or zstd.', '请选择 none、gzip 或 zstd。'),
    )
  }
  const ready: Buffer[] = []
  stream.on('data', (chunk: Buffer) => ready.push(chunk))
  const passOn = async (): Promise<void> => {
    for (const chunk of ready.splice(0)) await output(chunk)
  }
  // One chunk is compressed on the thread pool while the caller makes the next.
  let working: Promise<unknown> = Promise.resolve()
  const ended = finished(stream)
  ended.catch(() => {})
  return {
    async write(text) {
      await working
      working = new Promise((resolve) => stream.write(text, resolve))
      await passOn()
    },
    async end() {
      stream.end()
      await ended
      await passOn()
    },
  }
}

async function encode(utf8: Uint8Array, encoding: string): Promise<Uint8Array> {
  const { default: iconv } = await import('iconv-lite')
  const isKnown: boolean = iconv.encodingExists(encoding.toLowerCase())
  if (!isKnown) {
    throw new PenstockError(
      'invalid',
      say(`Files cannot be written in ${encoding}.`, `无法以 ${encoding} 编码写入文件。`),
      say('Choose another encoding, such as UTF-8.', '请选择其他字符编码，例如 UTF-8。'),
    )
  }
  const text = asBuffer(utf8).toString()
  const bytes = iconv.encode(text, encoding)
  // The library writes "?" for what an encoding lacks, so only reading back tells.
  const back = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes)
  if (back === text) return bytes
  let at = 0
  while (back[at] === text[at]) at++
  const code = text.codePointAt(at)!
  const character = `"${String.fromCodePoint(code)}" (U+${code.toString(16).toUpperCase().padStart(4, '0')})`
  const near = JSON.stringify(text.slice(Math.max(at - 30, text.lastIndexOf('\n', at) + 1), at + 10).toWellFormed())
  const name = encoding.toUpperCase()
  throw new PenstockError(
    'rejected',
    say(`${name} has no character ${character}, as in ${near}.`, `${name} 编码中没有字符 ${character}，位于 ${near}。`),
    say('Set the "encoding" option to UTF-8 or GB18030.', '请将 encoding 选项设为 UTF-8 或 GB18030。'),
  )
}

/**
 * UTF-16 starts with a byte-order mark. So does UTF-8 with `marked`, which spreadsheets need to recognise it.
 * With `header` off there is none, since the rows may follow others.
 */
export function textOutput(output: Output, settings: WriteOptions, marked = false): TextOutput {
  const encoding = encodingName(settings.encoding)
  const target = compressed(output, settings.compression ?? 'none')
  let isFirst = settings.header !== false
  return {
    async write(given) {
      if (given.length === 0) return
      // Readers drop one mark, so text that starts with that character needs another.
      const needsMark =
        encoding === 'utf-8' ? marked || matchesAt(given, 0, BYTE_ORDER_MARK) : encoding.startsWith('utf-16')
      const text = isFirst && needsMark ? Buffer.concat([BYTE_ORDER_MARK, given]) : given
      isFirst = false
      await target.write(encoding === 'utf-8' ? text : await encode(text, encoding))
    },
    end: () => target.end(),
  }
}
