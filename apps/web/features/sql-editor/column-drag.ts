import type { DragEvent } from 'react'
import { sqlName } from './words.ts'

export const SQL_NAME_TYPE = 'application/x-sql-name'

/** A plain input takes the name as it is, and the SQL editor takes it quoted. */
export function startColumnDrag({ dataTransfer }: DragEvent, name: string): void {
  dataTransfer.effectAllowed = 'copy'
  dataTransfer.setData('text/plain', name)
  dataTransfer.setData(SQL_NAME_TYPE, sqlName(name))
}
