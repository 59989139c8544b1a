import { typeText, type ColumnSchema, type LogicalType, type ValueLimits } from '@penstock/core'

/** An empty name becomes `column_N`, after its place. A repeated one gains `_2`, `_3` and so on. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names)
  const lastSuffixes = new Map<string, number>()
  return names.map((given, place) => {
    const stem = given || `column_${place + 1}`
    let suffix = lastSuffixes.get(stem) ?? 1
    let name = stem
    if (!given || lastSuffixes.has(stem)) while (taken.has(name)) name = `${stem}_${++suffix}`
    lastSuffixes.set(stem, suffix)
    taken.add(name)
    return name
  })
}

/** A column as `open` and `design` give it. */
export function fileColumn(name: string, type: LogicalType, nullable: boolean, limits?: ValueLimits): ColumnSchema {
  return { name, type, nativeType: typeText(type), nullable, ...(limits && { limits }) }
}
