import type { Format } from './format.ts'
import type { FormatName } from './options.ts'

export type * from './format.ts'
export * from './options.ts'

/** Loaded on first use, so that a job pays only for the formats it needs. */
const implementations: Readonly<Record<FormatName, () => Promise<Format>>> = {
  csv: async () => (await import('./csv/index.ts')).csv,
  text: async () => (await import('./hive-text/index.ts')).hiveText,
  json: async () => (await import('./json/index.ts')).json,
  jsonl: async () => (await import('./json/index.ts')).jsonLines,
  excel: async () => (await import('./excel/index.ts')).excel,
  parquet: async () => (await import('./parquet/index.ts')).parquet,
  orc: async () => (await import('./orc/index.ts')).orc,
  tsfile: async () => (await import('./tsfile/index.ts')).tsFile,
  arrow: async () => (await import('./arrow/index.ts')).arrowFile,
  'arrow-stream': async () => (await import('./arrow/index.ts')).arrowStream,
}

export function loadFormat(name: FormatName): Promise<Format> {
  return implementations[name]()
}
