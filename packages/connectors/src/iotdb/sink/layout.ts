// Which of a load's columns are its time, its device and its values.
import type { TableSchema } from '@penstock/core'
import type { DataType } from '@penstock/formats/series/types'
import type { Category } from '../stored.ts'
import { detailsOf, namerOf, type TargetDetails } from './target.ts'

export interface SentColumn {
  /** Among a batch's columns. */
  readonly place: number
  readonly name: string
  readonly dataType: DataType
  readonly category: Exclude<Category, 'TIME'>
  readonly comment?: string
}

export interface Layout {
  readonly target: TableSchema
  readonly details: TargetDetails
  readonly columns: readonly string[]
  /** Left out where times are generated. */
  readonly time?: number
  /** The column that names each row's device (tree model) or table. */
  readonly namer?: number
  /** The columns that tell devices apart, starting with `namer`. */
  readonly device: readonly number[]
  /** What tablets carry. */
  readonly sent: readonly SentColumn[]
  /** The measurements among them. */
  readonly fields: readonly SentColumn[]
}

export function layoutOf(target: TableSchema, columns: readonly string[]): Layout {
  const details = detailsOf(target)
  const [time, namer] = [details.time, namerOf(details)].map((name) =>
    name !== undefined && columns.includes(name) ? columns.indexOf(name) : undefined,
  )
  const schemas = new Map(target.columns.map((column) => [column.name, column]))
  const sent = columns.flatMap((name, place): SentColumn[] => {
    if (place === time || place === namer) return []
    const { nativeType, perDevice, comment } = schemas.get(name)!
    const category = details.tags.includes(name) ? 'TAG' : perDevice ? 'ATTRIBUTE' : 'FIELD'
    return [{ place, name, dataType: nativeType as DataType, category, comment }]
  })
  const tags = sent.filter(({ category }) => category === 'TAG').map(({ place }) => place)
  const fields = sent.filter(({ category }) => category === 'FIELD')
  return { target, details, columns, time, namer, device: namer === undefined ? tags : [namer, ...tags], sent, fields }
}
