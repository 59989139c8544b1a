// One line that says what a node is set to do.
import { manifestOf } from '@penstock/connectors/manifests'
import {
  optionFields,
  readsIncrementally,
  specOf,
  type JobNode,
  type Locale,
  type SinkNode,
  type SourceNode,
  type TransformKind,
  type TransformNode,
  type TransformOptions,
} from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { formatTitle } from '../table-options/formats.ts'
import { wizardMessages } from '../wizard/messages.ts'
import { canvasMessages } from './messages.ts'

const LONGEST = 300

/** The label of the value that the transform's option has. */
type Choice = (option: string, value: string) => string

const list = (parts: readonly (string | undefined)[]): string => parts.filter(Boolean).join(', ')
const arrow = (from: string, to: string | undefined): string => (to ? `${from} → ${to}` : from)
const pairs = ({ on }: TransformOptions<'lookup' | 'join'>): string =>
  list(on.map(({ left, right }) => (left === right ? left : `${left} = ${right}`)))
const lacking = (names: readonly string[]): string[] => names.map((name) => `−${name}`)

const SUMMARIES: { readonly [Kind in TransformKind]: (options: TransformOptions<Kind>, choice: Choice) => string } = {
  select: ({ columns, drop }) => list([...columns.map(({ column, as }) => arrow(column, as)), ...lacking(drop)]),
  compute: ({ columns }) => list(columns.map(({ name, expression }) => `${name} = ${expression}`)),
  cast: ({ columns }) => list(columns.map(({ column, type }) => arrow(column, type))),
  copy: ({ columns }) => list(columns.map(({ column, as }) => arrow(column, as))),
  replace: ({ column, find, replacement }) => `${column}: “${find}” → “${replacement}”`,
  split: ({ column, into }) => arrow(column, list(into)),
  'regex-extract': ({ column, into }) => arrow(column, list(into)),
  'json-path': ({ column, values }) => arrow(column, list(values.map(({ as }) => as))),
  mask: ({ columns }) => list(columns.map(({ column }) => column)),
  filter: ({ condition }) => condition,
  validate: ({ rules }) => list(rules.map(({ condition }) => condition)),
  explode: ({ column, into }) => arrow(column, into),
  deduplicate: ({ keys }) => list(keys),
  'row-kind-filter': ({ kinds }, choice) => list(kinds.map((kind) => choice('kinds', kind))),
  // Most types end with their short name, in brackets.
  join: (options, choice) => `${choice('type', options.type).replace(/^.*[(（](.+)[)）]$/, '$1')} · ${pairs(options)}`,
  lookup: pairs,
  union: ({ name }) => name ?? '',
  aggregate: ({ groupBy, measures }) => {
    const totals = list(measures.map((measure) => `${measure.function}(${measure.column ?? '*'})`))
    return groupBy.length > 0 ? arrow(list(groupBy), totals) : totals
  },
  sql: ({ query }) => query,
  'table-rename': ({ names, find, replacement, prefix, suffix }) =>
    list([
      ...names.map(({ table, as }) => arrow(table, as)),
      find && `“${find}” → “${replacement}”`,
      (prefix || suffix) && `${prefix}*${suffix}`,
    ]),
  'table-filter': ({ include, exclude }) => list([...include, ...lacking(exclude)]),
  'table-merge': ({ include, name }) => arrow(list(include), name),
}

function transformSummary({ transform, options = {} }: TransformNode, locale: Locale): string {
  const spec = specOf(transform)
  const { data } = spec.options.safeParse(options)
  const choice: Choice = (option, value) =>
    optionFields(spec).find(({ name }) => name === option)?.choices?.[value]?.[locale] ?? value
  // The options have just been parsed by this kind's own schema.
  return (data && SUMMARIES[transform](data as never, choice)) || spec.summary[locale]
}

function sourceParts(node: SourceNode, locale: Locale): (string | false)[] {
  const { allTables, tables, shards } = node
  return [
    allTables ? canvasMessages.everyTable[locale] : tables.length > 1 && canvasMessages.tables(tables.length)[locale],
    tables.length === 1 && !allTables && tables[0]!.name,
    shards.length > 0 && canvasMessages.shards(shards.length + 1)[locale],
    readsIncrementally(node) && canvasMessages.incremental[locale],
  ]
}

function sinkParts(node: SinkNode, connector: string | undefined, locale: Locale): (string | undefined)[] {
  const manifest = connector === undefined ? undefined : manifestOf(connector)
  // Messages have no write mode.
  if (manifest?.sink?.messages) return [manifest.title]
  const { mode, options, folder, schema, database } = node
  const format = typeof options?.['format'] === 'string' ? formatTitle(options['format']) : undefined
  return format && mode === 'append' ? [format] : [format, wizardMessages[mode][locale], folder ?? schema ?? database]
}

/** It leaves out what `title` already says. */
export function nodeSummary(
  node: JobNode,
  title: string,
  connections: readonly SavedConnection[] | undefined,
  locale: Locale,
): string {
  if (node.kind === 'transform') return transformSummary(node, locale).slice(0, LONGEST).replaceAll(/\s+/g, ' ')
  const connection = connections?.find(({ id }) => id === node.connection)
  const parts = node.kind === 'source' ? sourceParts(node, locale) : sinkParts(node, connection?.connector, locale)
  return [connection?.name, ...parts].filter((part) => part && part !== title).join(' · ')
}
