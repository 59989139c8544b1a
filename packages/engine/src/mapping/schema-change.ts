// Follows a source whose columns have changed since the job last ran.
import {
  findByName,
  fitName,
  listNames,
  say,
  type ColumnSchema,
  type Field,
  type Localized,
  type TableSchema,
} from '@penstock/core'
import { relationOf, shortHash, type Unit } from '../plan/units.ts'
import { automaticFields, columnRules, takenFields } from './fields.ts'
import { pairWarnings } from './warnings.ts'

type KnownColumn = Pick<ColumnSchema, 'name' | 'nativeType' | 'nullable'>

export interface SchemaState {
  readonly columns: readonly KnownColumn[]
  readonly primaryKey: readonly string[]
  /** Columns that the source once had. A field mapped from one is passed over. */
  readonly gone: readonly string[]
  /** Columns that appeared after the fields were mapped by hand. They are copied until that mapping is edited. */
  readonly added?: { readonly mapping: string; readonly columns: readonly string[] }
}

export interface Evolution {
  /** The unit as it is once `alter` is applied. */
  readonly unit: Unit
  readonly alter: readonly ColumnSchema[]
  readonly changes: readonly Localized[]
  /** The source's key is no longer what it was. */
  readonly lostKey: boolean
  readonly state: SchemaState
}

function stateOf({ columns, primaryKey }: TableSchema): SchemaState {
  return {
    columns: columns.map(({ name, nativeType, nullable }) => ({ name, nativeType, nullable })),
    primaryKey,
    gone: [],
  }
}

const lacks = (columns: readonly KnownColumn[], name: string): boolean => !findByName(columns, name)

/** A type that holds all that `old` does, and all that the source now can. */
function isWidening(source: ColumnSchema, old: ColumnSchema, designed: ColumnSchema): boolean {
  const loses = (from: ColumnSchema, to: ColumnSchema): boolean =>
    pairWarnings({ ...from, nullable: false }, to, false, 'UTC').length > 0 ||
    (to.limits?.members !== undefined && !from.limits?.members?.every((member) => to.limits?.members?.includes(member)))
  const kinds = [old, designed].map(
    ({ type: { kind } }) => ({ int: 'decimal', numeric: 'decimal', date: 'timestamp' })[kind as string] ?? kind,
  )
  return kinds[0] === kinds[1] && old.nativeType !== designed.nativeType && loses(source, old) && !loses(old, designed)
}

class Evolver {
  readonly alter: ColumnSchema[] = []
  readonly changes: Localized[] = []
  private readonly unit: Unit
  private readonly source: TableSchema
  private readonly existing: TableSchema

  constructor(unit: Unit, source: TableSchema, existing: TableSchema) {
    this.unit = unit
    this.source = source
    this.existing = existing
  }

  get table(): TableSchema {
    const { columns, partitionKeys = [] } = this.existing
    const changed = columns.map((column) => this.alter.find(({ name }) => name === column.name) ?? column)
    const added = this.alter.filter((column) => !changed.includes(column))
    return { ...this.existing, columns: changed.toSpliced(changed.length - partitionKeys.length, 0, ...added) }
  }

  async add(field: Field, from: ColumnSchema): Promise<void> {
    // Nullable, since the rows already there have no value for it.
    const column = { ...(await this.design(from, field.target, field.type)), nullable: true }
    this.alter.push(column)
    this.note(
      `Column "${from.name}" is new: the target gets it as ${column.nativeType}.`,
      `新增字段“${from.name}”：目标表将添加该字段，类型为 ${column.nativeType}。`,
    )
  }

  async follow(field: Field, from: ColumnSchema, was: KnownColumn, old: ColumnSchema): Promise<void> {
    let column = old
    if (was.nativeType !== from.nativeType) {
      const designed = await this.design(from, old.name)
      const widens = !field.type && isWidening(from, old, designed)
      if (widens) column = { ...old, type: designed.type, nativeType: designed.nativeType, limits: designed.limits }
      this.note(
        `Column "${from.name}" changed from ${was.nativeType} to ${from.nativeType}: the target ${widens ? 'is widened to' : 'stays'} ${column.nativeType}.`,
        `字段“${from.name}”由 ${was.nativeType} 变为 ${from.nativeType}：目标字段${widens ? '放宽为' : '保持'} ${column.nativeType}。`,
      )
    }
    if (from.nullable && !was.nullable && this.canRelax(old)) {
      column = { ...column, nullable: true }
      this.note(
        `Column "${from.name}" now allows NULL, and so does the target.`,
        `字段“${from.name}”现在允许 NULL，目标字段将同样允许。`,
      )
    }
    if (column !== old) this.alter.push(column)
  }

  drop(name: string, targetName: string | undefined): void {
    const old = targetName === undefined ? undefined : findByName(this.existing.columns, targetName)
    if (!old) return
    if (this.canRelax(old)) this.alter.push({ ...old, nullable: true })
    this.note(
      `Column "${name}" was dropped: the target keeps it, and rows written from now on have NULL there.`,
      `字段“${name}”已被删除：目标表保留该字段，之后写入的行中为 NULL。`,
    )
  }

  private canRelax({ name, nullable }: ColumnSchema): boolean {
    return !nullable && !this.existing.primaryKey.includes(name)
  }

  private async design(from: ColumnSchema, name: string, type?: string): Promise<ColumnSchema> {
    const { into, options } = this.unit
    const wanted = {
      ...this.source,
      name: this.existing.name,
      columns: [{ ...from, name }],
      primaryKey: [],
      uniqueKeys: [],
      indexed: [],
      partitionKeys: undefined,
      files: this.existing.files,
      series: this.existing.series,
      details: this.existing.details,
    }
    return (await into.sink.designTable(wanted, new Map(type ? [[name, type]] : []), options)).schema.columns[0]!
  }

  private note(en: string, zh: string): void {
    this.changes.push(say(en, zh))
  }
}

/** What must change for the unit to run. A shard that is new is compared with the first of its siblings. */
export async function evolve(unit: Unit, saved: SchemaState | undefined): Promise<Evolution> {
  const { schema: source } = relationOf(unit)
  const { existing, settings } = unit
  const before = saved ?? stateOf(unit.sibling ?? source)
  const dropped = before.columns.map(({ name }) => name).filter((name) => lacks(source.columns, name))
  const gone = [...new Set([...before.gone, ...dropped])].filter((name) => lacks(source.columns, name))

  const byHand = settings.fields
  const mapping = shortHash(byHand)
  const wereAdded = before.added?.mapping === mapping ? before.added.columns : []
  const added = source.columns
    .map(({ name }) => name)
    .filter(
      (name) =>
        (wereAdded.includes(name) || lacks(before.columns, name)) &&
        byHand?.every((field) => field.source !== name && field.target !== name),
    )
  const fields = byHand && [
    ...byHand.filter((field) => !gone.includes(field.source ?? '')),
    ...added.map((name) => ({ source: name, target: fitName(name, columnRules(unit)) })),
  ]
  const state = {
    ...stateOf(source),
    gone,
    added: byHand && { mapping, columns: [...new Set([...wereAdded, ...added])] },
  }
  const mapped = { ...unit, settings: { ...settings, fields } }
  if (existing?.kind !== 'table' || existing.unreadable || existing.unwritable)
    return { unit: mapped, alter: [], changes: [], lostKey: false, state }

  const evolver = new Evolver(unit, source, existing)
  for (const field of takenFields(unit, fields ?? automaticFields(source, existing, columnRules(unit)))) {
    const from = field.source === undefined ? undefined : findByName(source.columns, field.source)
    if (!from) continue
    const target = fitName(field.target, columnRules(unit))
    const [old, was] = [findByName(existing.columns, target), findByName(before.columns, from.name)]
    if (!old && (!byHand || added.includes(from.name) || unit.into.manifest.sink?.growsColumns))
      await evolver.add({ ...field, target }, from)
    else if (old && was) await evolver.follow(field, from, was, old)
  }
  const targetOf = (name: string): string | undefined =>
    byHand?.find((field) => field.source === name)?.target ??
    (byHand && !wereAdded.includes(name) ? undefined : fitName(name, columnRules(unit)))
  for (const name of dropped) evolver.drop(name, targetOf(name))
  const lostKey = before.primaryKey.length > 0 && before.primaryKey.join() !== source.primaryKey.join()
  if (lostKey) {
    const [was, is] = [listNames(before.primaryKey), listNames(source.primaryKey)]
    evolver.changes.push(
      say(
        `The primary key was (${was}), and is now ${is ? `(${is})` : 'gone'}.`,
        `主键原为（${was}），现在${is ? `为（${is}）` : '已不存在'}。`,
      ),
    )
  }
  const { table } = evolver
  const nulled = gone
    .flatMap((name) => findByName(table.columns, targetOf(name) ?? '') ?? [])
    .filter(({ nullable, generated }) => nullable && !generated)
  return {
    unit: { ...mapped, existing: table, nulled: nulled.map(({ name }) => name) },
    alter: evolver.alter,
    changes: evolver.changes,
    lostKey,
    state,
  }
}
