import { PenstockError, say } from '@penstock/core'
import type { WriteSettings } from '../format.ts'
import { FORMATS, type FormatName } from '../options.ts'

type CompressionOf<Name extends FormatName> = (typeof FORMATS)[Name]['compressions'][number]

/** The chosen compression, or the format's default. One that it lacks is an `invalid` error. */
export function compressionOf<Name extends FormatName>(
  format: Name,
  { compression }: WriteSettings,
): CompressionOf<Name> {
  const { title } = FORMATS[format]
  const offered: readonly CompressionOf<Name>[] = FORMATS[format].compressions
  const chosen = offered.find((name) => name === (compression ?? offered[0]))
  if (chosen) return chosen
  throw new PenstockError(
    'invalid',
    say(`${title} has no ${compression} compression.`, `${title} 不支持 ${compression} 压缩。`),
    say(`Choose one of: ${offered.join(', ')}.`, `请选择以下之一：${offered.join('、')}。`),
  )
}
