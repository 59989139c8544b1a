import { FORMATS, type FormatName } from '@penstock/formats/options'

export function formatFacts(format: unknown): (typeof FORMATS)[FormatName] | undefined {
  return typeof format === 'string' && Object.hasOwn(FORMATS, format) ? FORMATS[format as FormatName] : undefined
}

export function formatTitle(format: string): string {
  return formatFacts(format)?.title ?? format
}
