import { hash } from 'node:crypto'
import {
  findByName,
  fitName,
  listNames,
  PenstockError,
  routesOf,
  sameNameFields,
  say,
  tableOptions,
  wantedTableName,
  type Intake,
  type JobDocument,
  type Localized,
  type Partition,
  type Relation,
  type Route,
  type RunAction,
  type SinkTable,
  type TableOptions,
  type TableSchema,
} from '@penstock/core'
import type { Endpoints, SinkEnd } from './endpoints.ts'
import { byName, nameFinder, readable, sourceParts, type SourcePart } from './sources.ts'

/** One source table's, or one shard's, work on one target table. It commits once. */
export interface Unit extends SourcePart {
  /** The same in every run while the unit reads the same rows into the same table. */
  readonly key: string
  readonly into: SinkEnd
  readonly settings: Omit<SinkTable, 'source'>
  readonly cursor: string | undefined
  readonly partitions: readonly Partition[]
  /** The sink's, for this table. */
  readonly options: TableOptions
  readonly intake?: Intake
  readonly targetName: string
  /** The target, if it exists and is to be kept. */
  readonly existing: TableSchema | undefined
  /** The target exists and is to be recreated. */
  readonly replaces: boolean
  /** Constants that tell its rows from those of other jobs, by target column. */
  readonly tags?: Readonly<Record<string, string>>
  /** Target columns whose source column is gone. */
  readonly nulled?: readonly string[]
  /** For a shard, the first shard of the same table. */
  readonly sibling?: TableSchema
}

export function shortHash(...parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 16)
}

export function schemaOf({ source }: SourcePart): TableSchema | undefined {
  return 'columns' in source ? source : undefined
}

/** The table's own path, if it has one, for the keys of what is remembered of it. */
export function pathOf({ from, table }: SourcePart): unknown[] {
  const { path } = tableOptions(from.node.options, table.options)
  return path === undefined ? [] : [path]
}

function targetOf(into: SinkEnd, found: TableSchema | undefined): Pick<Unit, 'existing' | 'replaces'> {
  const replaces = into.node.create === 'recreate' && found?.kind === 'table' && !found.unwritable
  return { existing: replaces ? undefined : found, replaces }
}

function termsOf(
  { node, sink }: SinkEnd,
  part: SourcePart,
  table: string,
  settings: SinkTable | undefined,
): Pick<Unit, 'options' | 'intake'> {
  const [options, source] = [tableOptions(node.options, settings?.options), schemaOf(part)]
  if (!source || !sink.intakeFor) return { options }
  const fields = settings?.fields ?? sameNameFields(source)
  const intake = sink.intakeFor({ table, source, fields, shard: part.shard, options })
  return { options: intake.options, intake }
}

export function nothingToRead(address: string, isFiles: boolean): PenstockError {
  if (isFiles) {
    return new PenstockError(
      'not-found',
      say(`There are no data files at ${address}.`, `${address} 处没有数据文件。`),
      say(
        'Check the path. For files with an unusual ending, give their format.',
        '请检查路径；如果文件扩展名不常见，请指定文件格式。',
      ),
    )
  }
  return new PenstockError(
    'not-found',
    say(`There are no tables in ${address}, or this user may see none.`, `${address} 中没有表，或该用户无权查看。`),
    say('Check the database, the schema and the user’s rights.', '请检查库名称、模式和用户权限。'),
  )
}

/** The units of one route, or only that of the source table `only`. */
export async function planRoute(
  endpoints: Endpoints,
  route: Route,
  only?: string,
  mayBeEmpty = false,
): Promise<Unit[]> {
  const into = await endpoints.sink(route.sink)
  const [parts, listed] = await Promise.all([
    sourceParts(endpoints, route.source, only),
    into.catalog.listTables({ side: 'sink', optionsOf: () => into.node.options ?? {} }),
  ])
  if (parts.length === 0 && !mayBeEmpty) {
    const { address } = await endpoints.source(route.source, route.source)
    throw nothingToRead(address, endpoints.manifestOf(route.source.connection)?.levels.includes('folder') === true)
  }
  const { splitColumn } = route.source
  const schemas = parts.flatMap((part) => schemaOf(part) ?? [])
  if (
    splitColumn &&
    only === undefined &&
    schemas.length > 0 &&
    !schemas.some(({ columns }) => findByName(columns, splitColumn))
  ) {
    throw new PenstockError(
      'not-found',
      say(`No table has the split column "${splitColumn}".`, `没有表包含切分字段“${splitColumn}”。`),
      say('Check its name.', '请检查字段名。'),
    )
  }
  const settingsOf = new Map(into.node.tables.map((table) => [table.source, table]))
  const wanted = parts.map((part) => {
    const name = part.shard ? part.name : (schemaOf(part)?.name ?? part.name)
    const chosen = wantedTableName(name, into.node.naming, settingsOf.get(part.name)?.name)
    return into.soleTable ?? fitName(chosen, into.sink.tableNames ?? into.manifest.names)
  })
  const find = nameFinder(listed, wanted)
  const targetNames = wanted.map((name) => into.soleTable ?? find(name) ?? name)
  const terms = parts.map((part, i) => termsOf(into, part, targetNames[i]!, settingsOf.get(part.name)))
  const options = new Map(terms.map((own, i) => [targetNames[i]!, own.options]))
  const existing = byName(
    await into.catalog.describeTables([...options.keys()], {
      side: 'sink',
      optionsOf: (name) => options.get(name) ?? {},
    }),
  )
  const siblings = Map.groupBy(
    parts.filter((part) => part.shard && schemaOf(part)),
    ({ name }) => name,
  )
  return parts.map((part, i) => {
    const { from, table, name } = part
    const targetName = targetNames[i]!
    const partitions = settingsOf.get(name)?.partitions ?? into.node.partitions ?? []
    const cursor = table.cursor ?? from.node.cursor
    const [sibling] = siblings.get(name) ?? []
    return {
      ...part,
      ...targetOf(into, existing.get(targetName)),
      key: shortHash(
        from.address,
        table.name,
        table.query,
        table.filter,
        cursor,
        part.shard,
        into.address,
        wanted[i],
        into.node.mode,
        ...pathOf(part),
        ...partitions.flatMap(({ value }) => value ?? []),
      ),
      into,
      settings: settingsOf.get(name) ?? {},
      cursor,
      partitions,
      ...terms[i]!,
      targetName,
      sibling: sibling && schemaOf(sibling),
    }
  })
}

function refused(unit: Unit, en: string, zh: string, remedy?: Localized): Unit {
  return {
    ...unit,
    source: {
      code: 'invalid',
      message: say(en, zh),
      remedy:
        remedy ??
        (unit.into.soleTable === undefined
          ? say('Give it another target name.', '请修改目标表名称。')
          : say('Choose one table, or write to a folder (DIR?format=csv).', '请只选择一张表，或写入目录。')),
    },
  }
}

export function targetPlace({ into, targetName }: Unit): string {
  return JSON.stringify([into.address, targetName])
}

/** A table of another name that fills the same place, where either would clear it first. */
function clashing(unit: Unit, sharers: readonly Unit[]): Unit | undefined {
  const clears = ({ into: { node } }: Unit): boolean => node.mode === 'overwrite' || node.create === 'recreate'
  const own = new Set(unit.intake?.shares)
  return sharers.find(
    (other) =>
      other.targetName !== unit.targetName &&
      other.into.address === unit.into.address &&
      (clears(unit) || clears(other)) &&
      other.intake!.shares.some((place) => own.has(place)),
  )
}

/** Only a sync recreates tables; whatever else is done looks at them as they are. A sync of new files may find none. */
export async function planJob(
  endpoints: Endpoints,
  document: JobDocument,
  action?: RunAction['kind'],
): Promise<Unit[]> {
  const isSync = (action ?? 'sync') === 'sync'
  const mayBeEmpty = ({ source }: Route): boolean => action === 'sync' && source.onlyNewFiles === true
  const routes = routesOf(document).map(({ source, sink }): Route => ({
    source,
    sink: isSync || sink.create !== 'recreate' ? sink : { ...sink, create: 'if-missing' },
  }))
  const units = (
    await Promise.all(routes.map((route) => planRoute(endpoints, route, undefined, mayBeEmpty(route))))
  ).flat()
  const writers = Map.groupBy(units, targetPlace)
  const sharers = units.filter(({ intake }) => intake?.shares.length)
  const read = new Set(
    units.filter(({ table }) => !table.query).map((unit) => JSON.stringify([unit.from.address, schemaOf(unit)?.name])),
  )
  return units.map((unit) => {
    const { targetName } = unit
    const rivals = writers.get(targetPlace(unit))!
    const isShared = rivals.some(
      (rival) =>
        rival !== unit &&
        !(
          unit.shard &&
          rival.name === unit.name &&
          rival.from.node === unit.from.node &&
          rival.into.node === unit.into.node
        ),
    )
    if (isShared) {
      const list = listNames(rivals.map(({ name }) => name))
      return refused(unit, `${list} would all be written to "${targetName}".`, `${list} 都会写入“${targetName}”。`)
    }
    const other = clashing(unit, sharers)
    if (other) {
      return refused(
        unit,
        `"${unit.name}" and "${other.name}" are stored in the same place, so overwriting one would delete the other.`,
        `“${unit.name}”与“${other.name}”存放在同一位置，覆盖其中一张会删除另一张的数据。`,
        say(
          'Give each its own place in the table’s options, or append.',
          '请在表选项中为它们指定不同的位置，或改用追加模式。',
        ),
      )
    }
    if (!read.has(targetPlace(unit))) return unit
    return refused(
      unit,
      `"${targetName}" is both a source and a target of this job.`,
      `“${targetName}”既是此作业的来源，又是目标。`,
    )
  })
}

export async function describeTargetAgain(unit: Unit): Promise<Unit> {
  const [target] = await unit.into.catalog.describeTables([unit.targetName], {
    side: 'sink',
    optionsOf: () => unit.options,
  })
  return { ...unit, ...targetOf(unit.into, target) }
}

/** The unit with both its tables described afresh. */
export async function describeAgain(given: Unit): Promise<Unit> {
  const unit = await describeTargetAgain(given)
  const schema = unit.table.query ? undefined : schemaOf(unit)
  const optionsOf = (): TableOptions => tableOptions(unit.from.node.options, unit.table.options)
  const [source] = schema ? await unit.from.catalog.describeTables([schema.name], { side: 'source', optionsOf }) : []
  return { ...unit, source: readable(source) ?? unit.source }
}

export function relationOf({ source, table }: Unit): Relation {
  if (!('columns' in source)) throw PenstockError.from(source)
  return { schema: source, query: table.query, filter: table.filter }
}

export function isIncremental({ cursor, from }: Unit): boolean {
  return cursor !== undefined || from.node.onlyNewFiles === true
}
