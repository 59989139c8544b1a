import { parseTypeText } from '@penstock/core'
import { columnSchema, type Table } from '../support/files.ts'

export function tableOf(columns: Record<string, [type: string, ...texts: (string | null)[]]>): Table {
  const entries = Object.entries(columns)
  return {
    columns: entries.map(([name, [type]]) => columnSchema(name, parseTypeText(type)!)),
    texts: entries.map(([, [, ...texts]]) => texts),
  }
}
