import { optionFields, type Manifest, type OptionField, type TableOptions } from '@penstock/core'
import { formatFacts } from './formats.ts'

/** A manifest's source or sink. */
export type Side = Pick<NonNullable<Manifest['sink']>, 'options' | 'compressions'>

/** Left out of a document when there are none. */
export function tidyOptions(options: TableOptions): TableOptions | undefined {
  const given = Object.entries(options).filter(([, value]) => value !== undefined)
  return given.length > 0 ? Object.fromEntries(given) : undefined
}

export function defaultFormat(side: Side = {}): unknown {
  return optionFields(side).find(({ name }) => name === 'format')?.defaultValue
}

/** The first is the default. */
export function compressionsOf({ compressions }: Side, format: unknown): readonly string[] | undefined {
  return compressions?.[String(format)] ?? formatFacts(format)?.compressions
}

/** The options that apply to a format, with only the choices that it has; all of them while it is unknown. */
function fieldsFor(side: Side, format: unknown): OptionField[] {
  const compressions = compressionsOf(side, format)
  const fields = optionFields(side)
  if (!compressions) return fields
  return fields
    .filter(({ formats }) => formats?.includes(String(format)) ?? true)
    .map((field) => {
      if (field.name !== 'compression') return field
      const choices = compressions.flatMap((name) =>
        field.choices?.[name] ? [[name, field.choices[name]] as const] : [],
      )
      return { ...field, choices: Object.fromEntries(choices) }
    })
}

/** A format's own options wait until it is known, unless they are set. */
export function shownFields(side: Side, format: unknown, options: TableOptions): OptionField[] {
  const fitting = new Map(fieldsFor(side, format).map((field) => [field.name, field]))
  return optionFields(side).flatMap((field) => {
    const offered = format !== undefined || !field.formats ? fitting.get(field.name) : undefined
    return offered ?? (options[field.name] === undefined ? [] : field)
  })
}

/** Drops the options that `side` lacks, or that do not apply to the format, since no form would show them. */
export function keptOptions(options: TableOptions = {}, side: Side = {}, format?: unknown): TableOptions | undefined {
  const kept = fieldsFor(side, format).flatMap(({ name, choices }) =>
    !choices || String(options[name]) in choices ? [[name, options[name]] as const] : [],
  )
  return tidyOptions(Object.fromEntries(kept))
}

/** The names of the options that the connector's schema refuses, and paths such as `columns.0.type` within them. */
export function faultyTableOptions(side: Side, options: TableOptions = {}): string[] {
  const issues = side.options?.safeParse(options).error?.issues ?? []
  return [...new Set(issues.flatMap(({ path }) => [String(path[0]), path.slice(0, 3).join('.')]))]
}

/** Whether its tables can be named by a file, a folder or a pattern. */
export function readsPaths({ source }: Manifest): boolean {
  return source?.options?.shape['path'] !== undefined && !source.definesTables
}
