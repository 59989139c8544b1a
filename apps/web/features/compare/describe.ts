// Changes in the words of the screens.
import {
  listNames,
  specOf,
  type Field,
  type Locale,
  type Localized,
  type OptionField,
  type Partition,
  type Shard,
  type TransformKind,
} from '@penstock/core'
import { isRecord } from '@penstock/core/job-file'
import { formatBytes, formatDuration } from '../../i18n/format.ts'
import { connectionMessages } from '../connections/messages.ts'
import { editorMessages } from '../editor/messages.ts'
import { storageMessages } from '../storage/messages.ts'
import type { Change, Step } from './diff.ts'
import { CHOICE_LABELS, KEY_LABELS, SILENT_KEYS } from './labels.ts'
import { compareMessages as words } from './messages.ts'

/** A side that is undefined has no such setting. */
export interface Line {
  readonly setting: string
  readonly before?: string
  readonly after?: string
}

export interface Wording {
  readonly locale: Locale
  readonly connectionName: (id: string) => string | undefined
  readonly nodeTitle: (id: string) => string
  /** The options of the node, on both sides. */
  readonly options: readonly OptionField[]
}

const MOST_LISTED = 12
const ITEM_NAMES = new Map<Step | undefined, (name: string) => Localized>([
  ['tables', words.table],
  ['fields', words.field],
  ['partitions', words.partition],
  ['parameters', words.parameter],
  ['notes', () => words.note],
])

function optionAt(path: readonly Step[], { options }: Wording): OptionField | undefined {
  const within = path.indexOf('options')
  return within < 0 ? undefined : options.find(({ name }) => name === path[within + 1])
}

function settingOf(path: readonly Step[], wording: Wording): string[] {
  const { locale } = wording
  const within = path.includes('options') ? path.indexOf('options') : path.length
  return path.flatMap((step, place) => {
    const next = path[place + 1]
    const item = typeof next === 'object' ? next.item : undefined
    if (typeof step !== 'string' || (place <= within && SILENT_KEYS.has(step))) return []
    const itemName = place < within && item !== undefined && ITEM_NAMES.get(step)
    if (itemName) return itemName(item)[locale]
    const label =
      place < within ? KEY_LABELS.get(step) : place === within + 1 ? optionAt(path, wording)?.label : undefined
    return [label?.[locale] ?? (step || words.empty[locale]), item].filter(Boolean).join(' ')
  })
}

function optionText(value: unknown, field: OptionField | undefined, locale: Locale): string {
  if (typeof value === 'boolean') return connectionMessages[value ? 'yes' : 'no'][locale]
  if (Array.isArray(value))
    return value.map((item) => optionText(item, field, locale)).join(', ') || words.empty[locale]
  if (isRecord(value)) {
    const parts = Object.entries(value).flatMap(([name, part]) => {
      const inner = field?.fields?.find((candidate) => candidate.name === name)
      const isUnsaid = part === undefined || (part === inner?.defaultValue && inner.input !== 'choice')
      return isUnsaid ? [] : `${inner?.label[locale] ?? name}: ${optionText(part, inner, locale)}`
    })
    return parts.join(' · ') || words.empty[locale]
  }
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  const choices = field?.choices ?? {}
  return Object.hasOwn(choices, text) ? choices[text]![locale] : value === null ? 'NULL' : text || words.empty[locale]
}

function itemText(list: Step | undefined, item: Readonly<Record<string, unknown>>, wording: Wording): string {
  const { locale } = wording
  const varies = item.varies === true && words.varies[locale]
  let parts: (string | false | undefined)[]
  if (list === 'fields') {
    const { source, constant, type, round } = item as Field
    const rounding = round ? KEY_LABELS.get('round')! : words.noRounding
    const origin = source ?? words.constant(constant === null ? 'NULL' : `"${constant}"`)[locale]
    parts = [origin, type, round !== undefined && rounding[locale], varies]
  } else if (list === 'partitions') {
    const { source, datePart, value } = item as Partition
    parts = [source ?? value ?? storageMessages.mapped[locale], datePart, varies]
  } else if (list === 'shards') {
    const { connection, database, schema, folder, name } = item as Shard
    parts = [connectionText(connection, wording), database, schema, folder, name]
  } else parts = [list === 'tables' ? words.included[locale] : optionText(item.value ?? item.text, undefined, locale)]
  return parts.filter(Boolean).join(' · ')
}

function connectionText(id: string, { locale, connectionName }: Wording): string {
  return connectionName(id) ?? editorMessages[id ? 'deletedConnection' : 'notChosen'][locale]
}

function valueText(value: unknown, path: readonly Step[], wording: Wording): string | undefined {
  const { locale } = wording
  const key = path.findLast((step) => typeof step === 'string')!
  const isWhole = typeof path.at(-1) === 'string'
  if (path.includes('options')) return value === undefined ? value : optionText(value, optionAt(path, wording), locale)
  if (key === 'fields' && isWhole)
    return (Array.isArray(value) ? editorMessages.fieldCount(value.length) : editorMessages.byName)[locale]
  if (value === undefined || (key === 'connection' && value === '')) return undefined
  if (isRecord(value)) return itemText(key, value, wording)
  if (key === 'connection') return connectionText(value as string, wording)
  if (key === 'transform') return specOf(value as TransformKind).title[locale]
  if (key === 'intervalSeconds') return formatDuration(value as number, locale)
  if (key === 'bytesPerSecond') return formatBytes(value as number)
  if (key === 'ratio') return `${Number(((value as number) * 100).toPrecision(12))}%`
  if (key.startsWith('sql') && Array.isArray(value)) return value.join(';\n') || undefined
  const choices = CHOICE_LABELS.get(key)
  const choice = choices && (Reflect.get(choices, value as string) as Localized | undefined)
  return choice?.[locale] ?? optionText(value, undefined, locale)
}

export function describe({ kind, path, before, after }: Change, wording: Wording): Line {
  const setting = settingOf(path, wording)
  if (kind !== 'order')
    return {
      setting: setting.join(' › '),
      before: valueText(before, path, wording),
      after: valueText(after, path, wording),
    }
  const nameOf = (item: unknown): string =>
    path[0] === 'inputs' ? wording.nodeTitle(item as string) : valueText(item, [...path, { item: '' }], wording)!
  const [old, now] = [before as unknown[], after as unknown[]]
  // In a long list, it starts where the two part.
  const start = old.length > MOST_LISTED ? old.findIndex((item, place) => item !== now[place]) : 0
  const listed = (items: unknown[]): string =>
    (start > 0 ? '…, ' : '') + listNames(items.slice(start).map(nameOf), MOST_LISTED)
  return { setting: [...setting, words.order[wording.locale]].join(' › '), before: listed(old), after: listed(now) }
}
