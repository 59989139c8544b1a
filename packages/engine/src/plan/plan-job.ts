// All of a job's units, with those refused that would get in each other's way.
import { listNames, say, type Endpoint, type Localized, type RunAction } from '@penstock/core'
import { Counts } from '../graph/counts.ts'
import { Flows } from '../graph/flows.ts'
import { flowsInto, listPorts, sinkParts } from '../graph/sink-parts.ts'
import type { Endpoints } from './endpoints.ts'
import { type Unit, relationOf, schemaOf, targetPlace } from './units.ts'
import type { FilledJob } from './fill-job.ts'
import { planSink } from './plan-sink.ts'
import type { SourcePart } from './sources.ts'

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

function remedyForRivals(rivals: readonly Unit[]): Localized | undefined {
  const [first] = rivals as [Unit]
  if (rivals.some(({ name }) => name !== first.name)) return undefined
  return rivals.every(({ into }) => into.node === first.into.node)
    ? say('Put a union before the target, or rename one.', '请在目标之前添加“合并行”，或重命名其中一张。')
    : say(
        'These targets are in one place, so rename the table before one of them.',
        '这些目标位于同一位置，请在其中一个目标之前重命名该表。',
      )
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

const sourcesOf = (unit: Unit): readonly SourcePart[] => unit.stream?.leaves ?? [unit]

/** Finds a table of the job whose rows would be deleted with a unit's target, before they are read. */
async function wipeFinder(units: readonly Unit[]): Promise<(writer: Unit) => SourcePart | undefined> {
  const writers = units.filter(({ cleared }) => cleared)
  const readers = units.flatMap((each) =>
    sourcesOf(each)
      .filter((part) => writers.length > 0 && 'overlaps' in part.from.source && schemaOf(part))
      .map((unit) => {
        const relation = relationOf(unit)
        const mapped = each.stream ? undefined : each.settings.fields?.flatMap(({ source }) => source ?? [])
        return { unit, relation, columns: mapped ?? relation.schema.columns.map(({ name }) => name) }
      }),
  )
  if (readers.length === 0) return () => undefined
  const installations = new Map<Endpoint, string | undefined>()
  for (const end of new Set([...readers.map(({ unit }) => unit.from), ...writers.map(({ into }) => into)]))
    installations.set(end, await end.installation?.())
  // Where either is not known, it may be the other.
  const mayBeOne = (...ends: Endpoint[]): boolean => {
    const [a, b] = ends.map((end) => installations.get(end))
    return a !== undefined && b !== undefined && (a === b || !a || !b)
  }
  return ({ cleared, into }) =>
    cleared &&
    readers.find(
      ({ unit: { from }, relation, columns }) =>
        mayBeOne(from, into) && from.source.overlaps!(relation, columns, cleared),
    )?.unit
}

/** Only a sync recreates tables; whatever else is done looks at them as they are. A sync of new files may find none. */
async function unitsOf(
  endpoints: Endpoints,
  job: FilledJob,
  action: RunAction['kind'] | undefined,
  counts: Counts,
): Promise<Unit[]> {
  const { nodes } = job.document
  const flows = new Flows(endpoints, job, { mayBeEmpty: action === 'sync' })
  const mayBeEmpty = action === 'sync' && nodes.some((node) => node.kind === 'source' && node.onlyNewFiles)
  const sinks = nodes.filter((node) => node.kind === 'sink')
  const parts = Promise.all(sinks.map(async (sink) => [sink, await flowsInto(flows, sink, mayBeEmpty)] as const)).then(
    (wanted) => sinkParts(endpoints, flows, new Map(wanted), counts),
  )
  const planned = await Promise.all(
    sinks.map((sink) => {
      const keeps = (action ?? 'sync') !== 'sync' && sink.create === 'recreate'
      return planSink(
        endpoints,
        keeps ? { ...sink, create: 'if-missing' } : sink,
        parts.then((all) => all.get(sink)!),
      )
    }),
  )
  await listPorts(flows, nodes, counts)
  // Those that share a source go side by side, so that its rows need not be kept for long.
  return [...Map.groupBy(planned.flat(), (unit) => unit.stream?.origin ?? unit).values()].flat()
}

export async function planJob(
  endpoints: Endpoints,
  job: FilledJob,
  action?: RunAction['kind'],
  counts = new Counts(),
): Promise<Unit[]> {
  const units = await unitsOf(endpoints, job, action, counts)
  const writers = Map.groupBy(units, targetPlace)
  const sharers = units.filter(({ intake }) => intake?.shares.length)
  const read = new Set(
    units
      .flatMap(sourcesOf)
      .filter(({ table }) => !table.query)
      .map((unit) => JSON.stringify([unit.from.address, schemaOf(unit)?.name])),
  )
  const wipedBy = await wipeFinder(units)
  return units.map((unit, place) => {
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
      // Each needs a report of its own, though two may be alike in all else.
      const own = { ...unit, key: `${unit.key}.${place}` }
      return refused(
        own,
        `${list} would all be written to "${targetName}".`,
        `${list} 都会写入“${targetName}”。`,
        remedyForRivals(rivals),
      )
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
    const wiped = wipedBy(unit)
    if (wiped) {
      return refused(
        unit,
        `Overwriting "${targetName}" would delete the rows of "${wiped.name}" before they are read.`,
        `覆盖“${targetName}”会在读取之前删除“${wiped.name}”的数据。`,
        say('Write to another place, or upsert.', '请写入其他位置，或改用更新插入模式。'),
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
