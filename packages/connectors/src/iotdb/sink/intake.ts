// Gives each field of a table its part: time, device, tag, attribute or measurement.
import {
  findByName,
  fitName,
  isDated,
  isExact,
  listNames,
  repeatedNames,
  say,
  scaleOf,
  toProblem,
} from '@penstock/core'
import type { Field, Intake, Localized, LogicalType, NameRules, Offer, Problem } from '@penstock/core'
import { iotdbManifest, type IotdbOptions } from '../manifest.ts'
import { quoteNode } from '../text.ts'
import { placeOf, sinkOptionsOf, type SinkOptions } from './options.ts'

/** A name that is one of `reserved` gets a suffix. */
function nameRules(isTable: boolean, reserved: readonly string[]): NameRules {
  const refused = new RegExp([String.raw`\p{Cc}`, ...reserved.map((word) => `(?<=^${word})$`)].join('|'), 'giu')
  return { ...iotdbManifest.names, refused, lowerCase: isTable, caseBlindColumns: isTable }
}

export function tableNameRules({ sqlDialect }: IotdbOptions): NameRules {
  return nameRules(sqlDialect === 'table', sqlDialect === 'table' ? [] : ['time', 'timestamp', 'root'])
}

/** The time and the device may have any name, since theirs are not stored. */
function columnNameRules(isTable: boolean, { time, device }: Roles): NameRules {
  const isFree = (word: string): boolean => word !== time?.toLowerCase() && word !== device?.toLowerCase()
  return nameRules(isTable, (isTable ? ['time'] : ['time', 'timestamp']).filter(isFree))
}

function canBeTime(type: LogicalType): boolean {
  return isDated(type) || type.kind === 'text' || (isExact(type) && scaleOf(type) === 0)
}

/** Finds fields by the names that options give, and notes what is wrong with those. */
class Parts {
  readonly problems: Problem[] = []
  private readonly fields: readonly Field[]

  constructor(fields: readonly Field[]) {
    this.fields = fields
  }

  /** The targets of those that are mapped. */
  fromSource(names: readonly (string | undefined)[]): string[] {
    return names.flatMap((name) => this.fields.find(({ source }) => name && source === name)?.target ?? [])
  }

  /** Undefined where the option is not set. */
  named(option: string, names: string | readonly string[] | undefined): string[] | undefined {
    if (names === undefined) return undefined
    const targets = this.fields.map(({ target }) => ({ name: target }))
    return [names].flat().flatMap((name) => {
      const found = findByName(targets, name)?.name ?? this.fromSource([name])[0]
      if (found !== undefined) return found
      const all = listNames(targets.map((target) => target.name))
      this.problem(
        say(`${option} names "${name}", which is not a mapped field.`, `${option} 指定的“${name}”不是已映射的字段。`),
        say(`Choose among: ${all}.`, `请从以下字段中选择：${all}。`),
      )
      return []
    })
  }

  problem(message: Localized, remedy: Localized): void {
    this.problems.push({ code: 'invalid', message, remedy })
  }
}

interface Roles {
  readonly time?: string
  readonly device?: string
  readonly tags: readonly string[]
  readonly attributes: readonly string[]
  /** Left out for all the other fields. */
  readonly measurements?: readonly string[]
}

function rolesOf(isTable: boolean, { source, shard }: Offer, given: SinkOptions, parts: Parts): Roles {
  const [time] = parts.named('keyTimestamp', given.keyTimestamp) ?? parts.fromSource([source.series?.time])
  const [chosen] = parts.named('keyDevice', given.keyDevice) ?? []
  const listed = parts.named('keyMeasurementFields', given.keyMeasurementFields)
  const measurements = listed?.length ? listed : undefined
  const free = (names: readonly string[], taken: readonly string[] = []): string[] =>
    names.filter((name) => ![time, chosen, ...(measurements ?? []), ...taken].includes(name))
  const ofSource = free(parts.fromSource(source.series?.device ?? []))
  if (!isTable) {
    if (chosen === undefined && ofSource.length > 1) {
      const list = listNames(ofSource)
      parts.problem(
        say(
          `The source’s devices are told apart by ${list}, and a device of the tree model has one name.`,
          `源表的设备由 ${list} 共同区分，而树模型的设备只有一个名称。`,
        ),
        say('Set keyDevice, or write to the table model.', '请设置 keyDevice，或改为写入表模型。'),
      )
    }
    return { time, device: chosen ?? ofSource[0] ?? shard?.column, tags: [], attributes: [], measurements }
  }
  const named = parts.named('keyAttributeFields', given.keyAttributeFields)
  const tags = parts.named('keyTagFields', given.keyTagFields) ?? free(ofSource, named)
  const perDevice = source.columns.filter((column) => column.perDevice).map(({ name }) => name)
  return {
    time,
    device: chosen,
    tags: [...free(shard ? [shard.column] : [], tags), ...tags],
    attributes: named ?? free(parts.fromSource(perDevice), tags),
    measurements,
  }
}

function checkRoles(keys: readonly string[], roles: Roles, { source, fields }: Offer, parts: Parts): void {
  const [twice] = repeatedNames([...keys, ...roles.attributes, ...(roles.measurements ?? [])])
  if (twice !== undefined) {
    parts.problem(
      say(`"${twice}" is named by two of the key options.`, `字段“${twice}”被重复指定了用途。`),
      say(
        'Make it only one of time, device, tag, attribute and measurement.',
        '每个字段只能作为时间、设备、标签、属性或测点之一。',
      ),
    )
  }
  const time = findByName(source.columns, fields.find(({ target }) => target === roles.time)?.source ?? '')
  if (time && !canBeTime(time.type)) {
    parts.problem(
      say(
        `"${time.name}" (${time.nativeType}) cannot be the time.`,
        `“${time.name}”（${time.nativeType}）不能作为时间。`,
      ),
      say('Set keyTimestamp to a timestamp, date or integer field.', '请将 keyTimestamp 设为时间戳、日期或整数字段。'),
    )
  }
  if (fields.every(({ target }) => keys.includes(target) || roles.attributes.includes(target))) {
    parts.problem(
      say('No field is left to be a measurement.', '没有可作为测点的字段。'),
      say('Map one more field, or make one of the keys a measurement.', '请再映射一个字段，或将某个键改为测点。'),
    )
  }
}

/** The series or tables that another table's rows could reach as well. */
function sharedPlaces(connection: IotdbOptions, table: string, options: SinkOptions, values: string[]): string[] {
  const place = placeOf(connection, table, options)
  if (place.model === 'table') return place.table === undefined ? [] : [JSON.stringify([place.database, values])]
  return options.storageGroup === undefined ? [] : values.map((name) => `${place.devices}.${quoteNode(name)}`)
}

export function intakeOf(connection: IotdbOptions, offer: Offer): Intake {
  const { source, fields, shard } = offer
  const [given, isTable] = [sinkOptionsOf(offer.options), connection.sqlDialect === 'table']
  const all = shard ? [...fields, { target: shard.column }] : fields
  const parts = new Parts(all)
  const roles = rolesOf(isTable, offer, given, parts)
  const { time, device, tags, attributes, measurements } = roles
  const keys = [device, ...tags, time].filter((name) => name !== undefined)
  checkRoles(keys, roles, offer, parts)

  const columnNames = columnNameRules(isTable, roles)
  const fit = (name: string): string => fitName(name, columnNames)
  const only = measurements && [...keys, ...attributes, ...measurements].map((name) => fit(name).toLowerCase())
  const takes = (target: string): boolean => only?.includes(fit(target).toLowerCase()) ?? true
  const mapped = all.map(({ target }) => fit(target)).filter((name) => name === shard?.column || takes(name))
  const unmapped = source.columns.filter(({ name }) => !fields.some((field) => field.source === name))
  const options: SinkOptions = {
    ...given,
    keyTimestamp: time && fit(time),
    keyDevice: device && fit(device),
    keyTagFields: isTable ? tags.map(fit) : given.keyTagFields,
    keyAttributeFields: isTable ? attributes.map(fit) : given.keyAttributeFields,
    offered: {
      mapped,
      known: [...mapped, ...unmapped.map(({ name }) => fit(name)).filter(takes)],
      shardNode: isTable || device === shard?.column ? undefined : shard?.value,
    },
  }
  const values = mapped.filter((name) => !keys.map(fit).includes(name)).sort()
  const intake = { options, columnNames, takes, keys: time === undefined ? [] : keys.map(fit) }
  try {
    return { ...intake, shares: sharedPlaces(connection, offer.table, options, values), problems: parts.problems }
  } catch (error) {
    return { ...intake, shares: [], problems: [toProblem(error), ...parts.problems] }
  }
}
