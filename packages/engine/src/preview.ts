import {
  MAX_PREVIEW_CHARACTERS,
  rowTexts,
  type Localized,
  type Preview,
  type Range,
  type Relation,
  type Source,
} from '@penstock/core'

const DEVICES_SHOWN = 5

export function shownText(text: string | null): string | null {
  if (text === null) return null
  const cut = text.length > MAX_PREVIEW_CHARACTERS ? `${text.slice(0, MAX_PREVIEW_CHARACTERS).toWellFormed()}…` : text
  return cut.replaceAll('\0', '␀')
}

/** The first rows that meet each of `parts`, in equal shares. */
async function firstRows(
  source: Source,
  relation: Relation,
  parts: readonly Range[][],
  most: number,
): Promise<Preview> {
  const { columns, series } = relation.schema
  const request = { relation, columns: columns.map(({ name }) => name), limit: Math.floor(most / parts.length) }
  const rows: (string | null)[][] = []
  const unreadable: { row: number; reason: Localized }[] = []
  for (const where of parts) {
    for await (const batch of source.read({ ...request, where })) {
      for (const [row, reason] of batch.unreadable ?? []) unreadable.push({ row: rows.length + row, reason })
      rows.push(...rowTexts(batch).map((row) => row.map(shownText)))
    }
  }
  return { columns, series, rows, ...(unreadable.length > 0 && { unreadable }) }
}

/** Time series come device by device, so where one would fill the preview, a few share it. A query is left as it is. */
export async function previewOf(source: Source, relation: Relation, limit: number): Promise<Preview> {
  const first = await firstRows(source, relation, [[]], limit)
  const columns = first.series?.device ?? []
  const places = columns.map((column) => first.columns.findIndex(({ name }) => name === column))
  const seen = new Set(first.rows.map((row) => JSON.stringify(places.map((place) => row[place])))).size
  const wanted = Math.min(DEVICES_SHOWN, limit)
  if (columns.length === 0 || relation.query || first.rows.length < limit || seen >= wanted) return first
  const heads = (await source.latestByDevice?.(relation, undefined)) ?? []
  if (heads.length <= seen) return first
  const parts = heads
    .slice(0, wanted)
    .map(({ device }) =>
      device.map((value, i) => ({ column: columns[i]!, oneOf: value === null ? [] : [value], orNull: value === null })),
    )
  return { ...(await firstRows(source, relation, parts, limit)), devices: parts.length }
}
