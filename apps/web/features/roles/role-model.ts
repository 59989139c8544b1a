// What each field is in a time series. The job keeps that in a table's `fields` and its sink options.
import {
  findByName,
  sameNameFields,
  type ColumnSchema,
  type Field,
  type SinkTable,
  type TableOptions,
  type TableSchema,
} from '@penstock/core'
import { freeTargetName, withField } from '../field-mapping/field-model.ts'
import { tidyOptions } from '../table-options/table-options.ts'

export type SeriesModel = 'tree' | 'table' | 'tsfile'
/** In the table model, `device` names each row's table, and the tags name its device. */
export type KeyRole = 'device' | 'time' | 'tag' | 'attribute'
export type Role = KeyRole | 'measurement' | 'out'

/** The sink option behind each role that a model has. */
const OPTIONS: Readonly<Record<SeriesModel, Partial<Record<KeyRole, string>>>> = {
  tree: { device: 'keyDevice', time: 'keyTimestamp' },
  table: { time: 'keyTimestamp', tag: 'keyTagFields', attribute: 'keyAttributeFields', device: 'keyDevice' },
  tsfile: { time: 'timeColumn', tag: 'tagColumns' },
}
const MEASUREMENTS = 'keyMeasurementFields'

/** They name columns, so only the mapping edits them. */
export const ROLE_OPTIONS: ReadonlySet<string> = new Set([
  ...Object.values(OPTIONS).flatMap((names) => Object.values(names)),
  MEASUREMENTS,
])

/** By target name. Every field in none of the lists is a measurement. */
export interface Roles extends Readonly<Record<KeyRole | 'out', readonly string[]>> {
  readonly model: SeriesModel
  readonly fields: readonly Field[]
}

export interface Item {
  readonly name: string
  readonly role: Role
  /** Absent for a source column that no field reads. */
  readonly field?: Field
  /** Absent for a constant, and for a column that the source has lost. */
  readonly column?: ColumnSchema
}

export const keyRolesOf = (model: SeriesModel): KeyRole[] => Object.keys(OPTIONS[model]) as KeyRole[]
export const isSingle = (role: Role): boolean => role === 'device' || role === 'time'

export function hasRoles(model: SeriesModel, options: TableOptions): boolean {
  return [...Object.values(OPTIONS[model]), MEASUREMENTS].some((name) => options[name] !== undefined)
}

/** A store of time series takes the roles of a source that is one by itself. */
export function followsSource(model: SeriesModel, { series }: TableSchema): boolean {
  return series !== undefined && model !== 'tsfile'
}

/** As they are written in the options. */
export function namesIn(model: SeriesModel, options: TableOptions, role: KeyRole): string[] {
  return [options[OPTIONS[model][role] ?? ''] ?? []].flat().map(String)
}

function usualNames(model: SeriesModel, { series, columns }: TableSchema, role: KeyRole): readonly string[] {
  if (model === 'tsfile') return role === 'time' ? ['time'] : []
  if (role === 'attribute') return columns.filter(({ perDevice }) => perDevice).map(({ name }) => name)
  if (!series || (role === 'device' && model === 'table')) return []
  return role === 'time' ? [series.time] : series.device
}

export function readRoles(
  model: SeriesModel,
  source: TableSchema,
  own: SinkTable['fields'],
  options: TableOptions,
): Roles {
  const fields = own ?? sameNameFields(source)
  const targets = fields.map(({ target }) => ({ name: target, target }))
  const sources = fields.map(({ source: name = '', target }) => ({ name, target }))
  const resolve = (names: readonly string[]): string[] =>
    names.flatMap((name) => (findByName(targets, name) ?? findByName(sources, name))?.target ?? [])
  const isSet = (role: KeyRole): boolean => options[OPTIONS[model][role] ?? ''] !== undefined
  const named = (role: KeyRole): string[] => resolve(namesIn(model, options, role))
  const listed = options[MEASUREMENTS] as string[] | undefined
  const keys = { time: named('time'), device: named('device'), tag: named('tag'), attribute: named('attribute') }
  // A role that is not set goes to a field that has it in the source, or for a TsFile, to the one called time.
  for (const role of keyRolesOf(model).filter((own) => !isSet(own))) {
    const others = [...Object.values(keys).flat(), ...resolve(listed ?? [])]
    const free = resolve(usualNames(model, source, role)).filter((name) => !others.includes(name))
    keys[role] = isSingle(role) ? free.slice(0, 1) : free
  }
  const taken = listed?.length && new Set([...resolve(listed), ...Object.values(keys).flat()])
  return {
    model,
    fields,
    ...keys,
    out: taken ? targets.map(({ name }) => name).filter((name) => !taken.has(name)) : [],
  }
}

export function itemsOf(roles: Roles, source: TableSchema): Record<Role, Item[]> {
  const byTarget = new Map(roles.fields.map((field) => [field.target, field]))
  const items = (role: Role, names: readonly string[]): Item[] =>
    names.map((name) => {
      const field = byTarget.get(name)
      return { name, role, field, column: field?.source ? findByName(source.columns, field.source) : undefined }
    })
  const mapped = {
    device: items('device', roles.device),
    time: items('time', roles.time),
    tag: items('tag', roles.tag),
    attribute: items('attribute', roles.attribute),
    measurement: items('measurement', measurementsOf(roles)),
    out: items('out', roles.out),
  }
  const read = new Set(Object.values(mapped).flatMap((list) => list.map(({ column }) => column)))
  const unread = source.columns.filter((column) => !read.has(column))
  return {
    ...mapped,
    out: [...mapped.out, ...unread.map((column): Item => ({ name: column.name, role: 'out', column }))],
  }
}

function measurementsOf({ fields, device, time, tag, attribute, out }: Roles): string[] {
  const others = new Set([...device, ...time, ...tag, ...attribute, ...out])
  return fields.map(({ target }) => target).filter((name) => !others.has(name))
}

function withNames(roles: Roles, change: (names: readonly string[]) => readonly string[]): Roles {
  const { device, time, tag, attribute, out } = roles
  return {
    ...roles,
    device: change(device),
    time: change(time),
    tag: change(tag),
    attribute: change(attribute),
    out: change(out),
  }
}

/** A field that loses its place as the device or the time becomes a measurement. */
export function withRole(roles: Roles, source: TableSchema, item: Item, role: Role, before?: string): Roles {
  if (!item.field && role === 'out') return roles
  const field = item.field ?? { source: item.name, target: freeTargetName(roles.fields, item.name) }
  const name = field.target
  const rest = withNames(roles, (names) => names.filter((other) => other !== name))
  if (role === 'out' && (roles.model === 'tsfile' || !item.column || source.series))
    return { ...rest, fields: roles.fields.filter((other) => other !== field) }

  const places = new Map(source.columns.map((column, place) => [column.name, place]))
  const follower = roles.fields.findIndex((other) => (places.get(other.source ?? '') ?? -1) > places.get(item.name)!)
  const fields = item.field ? roles.fields : roles.fields.toSpliced(follower < 0 ? Infinity : follower, 0, field)
  if (role === 'measurement') return { ...rest, fields }
  const at = rest[role].indexOf(before ?? '')
  return { ...rest, fields, [role]: isSingle(role) ? [name] : rest[role].toSpliced(at < 0 ? Infinity : at, 0, name) }
}

/** A renamed field keeps its role. */
export function withEditedField(roles: Roles, field: Field, oldName = field.target): Roles {
  const renamed = withNames(roles, (names) => names.map((name) => (name === oldName ? field.target : name)))
  return { ...renamed, fields: withField(roles.fields, field, oldName) }
}

/** Lists are kept only where they must be, so that a column which the source gains becomes a measurement. */
export function writeRoles(
  roles: Roles,
  source: TableSchema,
  own?: TableOptions,
): Pick<SinkTable, 'fields' | 'options'> {
  const { model } = roles
  // A sink takes an empty list of measurements for all of them, so fields are then left out by not being mapped.
  const hasMeasurements = measurementsOf(roles).length > 0
  const fields = roles.fields.filter(({ target }) => hasMeasurements || !roles.out.includes(target))
  const options: Record<string, unknown> = {}
  for (const role of keyRolesOf(model)) options[OPTIONS[model][role]!] = isSingle(role) ? roles[role][0] : roles[role]
  if (model !== 'tsfile') {
    // Left unsaid, the sink and the suggestions would choose for themselves.
    const isBare = !hasRoles(model, options) || (source.series && model === 'tree' && roles.device.length === 0)
    options[MEASUREMENTS] = roles.out.length > 0 || isBare ? measurementsOf(roles) : undefined
  }
  const isPlain =
    fields.length === source.columns.length &&
    fields.every(
      ({ source: from, target, type, round }, i) =>
        from === source.columns[i]!.name && target === from && !type && !round,
    )
  return { fields: isPlain ? undefined : [...fields], options: tidyOptions({ ...own, ...options }) }
}
