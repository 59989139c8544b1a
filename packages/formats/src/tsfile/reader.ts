// One table of a TsFile or, in a file of the tree model, all its devices as one table.
import { batchBytes, listNames, makeColumn, say, takeColumn, textColumn, textsOf, TICKS } from '@penstock/core'
import type { Batch, Column, ColumnSchema, Localized } from '@penstock/core'
import * as z from 'zod'
import { checkedBatch } from '../columnar/checked-batch.ts'
import { asBadFile, check, Damage, parsed } from '../columnar/damage.ts'
import { concatBatches } from '../columnar/rows.ts'
import { badFile } from '../errors.ts'
import type { Bounds, FilePart, FileReader, InputFile, ReadSettings } from '../format.ts'
import { fromStored, storedType } from '../series/stored.ts'
import { seriesColumn, TIME_DIGITS, type TimePrecision } from '../series/types.ts'
import { PROPERTY } from './layout.ts'
import { readIndex, type Device, type FileIndex, type SchemaColumn } from './read-index.ts'
import { alignedPoints, ChunkSource, unalignedPoints } from './read-pages.ts'
import { TIME } from './table.ts'

const BATCH_BYTES = 1 << 20

interface Chosen {
  /** Left out for the tree model. */
  readonly name?: string
  readonly columns: readonly SchemaColumn[]
  readonly devices: readonly Device[]
}

const pathOf = ({ id }: Device): string => id.join('.')

function treeColumns(devices: readonly Device[]): SchemaColumn[] {
  const fields = new Map<string, SchemaColumn>()
  for (const device of devices) {
    for (const { name, dataType } of device.series()) {
      const known = fields.get(name)?.dataType ?? dataType
      if (known !== dataType) {
        throw new Damage(
          say(
            `has "${name}" as ${known} and, in ${pathOf(device)}, as ${dataType}.`,
            `中“${name}”既是 ${known}，在 ${pathOf(device)} 中又是 ${dataType}。`,
          ),
          say(
            'Load the file into IoTDB, and read those devices apart.',
            '请先将该文件加载到 IoTDB，再分别读取这些设备。',
          ),
        )
      }
      if (dataType) fields.set(name, { name, dataType, isTag: false })
    }
  }
  return [
    { name: fields.has('device') ? 'device_path' : 'device', dataType: 'STRING', isTag: true },
    ...fields.values(),
  ]
}

const TREE = 'root'

function choose(file: InputFile, { devices, tables }: FileIndex, wanted: string | undefined): Chosen {
  const byTable = Map.groupBy(devices, ({ id: [table] }) => (tables.has(table ?? '') ? table! : TREE))
  const names = [...new Set([...tables.keys(), ...byTable.keys()])]
  const name = wanted?.toLowerCase() ?? (names.length > 1 ? undefined : (names[0] ?? TREE))
  if (name === undefined || (wanted !== undefined && !names.includes(name))) {
    const list = listNames(names)
    throw badFile(
      file,
      say(`its tables are ${list}.`, `其中的表为 ${list}。`),
      say('Choose one with the tableName option.', '请通过 tableName 选项选择其中一张表。'),
    )
  }
  const [columns, own = []] = [tables.get(name), byTable.get(name)]
  return columns ? { name, columns, devices: own } : { columns: treeColumns(own), devices: own }
}

const givenColumns = z.object({ names: z.array(z.string()), time: z.int() })

/** Each column's name for its users, and its name in the file, which is undefined for the time. */
function namesOf({ columns }: Chosen, property: string | null | undefined): { given: string; stored?: string }[] {
  const usual = [{ given: TIME }, ...columns.map(({ name }) => ({ given: name, stored: name }))]
  if (!property) return usual
  const { names, time } = parsed(() => givenColumns.parse(JSON.parse(property)))
  const own = names.map((given, place) => ({ given, stored: place === time ? undefined : given.toLowerCase() }))
  const storedNames = (list: readonly { given: string; stored?: string }[]): string =>
    list
      .map(({ stored }) => JSON.stringify(stored ?? null))
      .sort()
      .join()
  return storedNames(own) === storedNames(usual) ? own : usual
}

const NO_UNIT = say(
  'The file does not say the unit of its times, so they are read as numbers. Set timePrecision to read them as times.',
  '文件未记录时间单位，因此时间按数字读取；设置 timePrecision 即可按时间读取。',
)

class TsFileReader implements FileReader {
  readonly columns: readonly ColumnSchema[]
  readonly parts: readonly FilePart[]
  readonly notes: readonly Localized[]
  readonly settled: FileReader['settled']
  private readonly file: InputFile
  private readonly table: Chosen
  private readonly dataEnd: number
  /** For each column; undefined for the time. */
  private readonly stored: readonly (SchemaColumn | undefined)[]
  private readonly tags: readonly SchemaColumn[]

  constructor(file: InputFile, index: FileIndex, settings: ReadSettings) {
    const table = choose(file, index, settings.tableName)
    const recorded = index.properties.get(PROPERTY.precision) ?? ''
    const timePrecision = Object.hasOwn(TIME_DIGITS, recorded) ? (recorded as TimePrecision) : settings.timePrecision
    const names = namesOf(table, index.properties.get(PROPERTY.columns))
    const byName = new Map(table.columns.map((column) => [column.name, column]))
    check(byName.size === table.columns.length)
    this.file = file
    this.dataEnd = index.dataEnd
    this.tags = table.columns.filter(({ isTag }) => isTag)
    this.stored = names.map(({ stored }) => (stored === undefined ? undefined : byName.get(stored)))
    this.columns = names.map(({ given }, place) => {
      const column = this.stored[place]
      return {
        ...seriesColumn(given, column?.isTag ? 'STRING' : (column?.dataType ?? 'TIMESTAMP'), timePrecision),
        nullable: column !== undefined,
      }
    })
    // In the order of their chunks, so that the file is read from front to back.
    const placed = table.devices.map((device) => {
      const series = device.series()
      const times = series.find(({ dataType }) => !dataType)
      const ends = series.filter(({ count }) => count > 0).flatMap(({ start, end }) => [start, end])
      const span = [
        ends.reduce((a, b) => (a < b ? a : b), ends[0] ?? 0n),
        ends.reduce((a, b) => (a > b ? a : b), ends[0] ?? 0n),
      ]
      return { device, offset: series[0]?.chunks[0] ?? 0, rows: times?.count, span }
    })
    placed.sort((a, b) => a.offset - b.offset)
    this.table = { ...table, devices: placed.map(({ device }) => device) }
    this.parts = placed.map(({ offset, rows, span }, i) => ({
      rows,
      bytes: Math.max((placed[i + 1]?.offset ?? index.dataEnd) - offset, 0),
      boundsOf: (name) => this.timeBounds(name, span),
    }))
    this.notes = timePrecision ? [] : [NO_UNIT]
    const nameOf = (column: SchemaColumn | undefined): string => this.columns[this.stored.indexOf(column)]!.name
    this.settled = {
      tableName: table.name,
      timePrecision,
      timeColumn: nameOf(undefined),
      tagColumns: this.tags.map(nameOf),
    }
  }

  async *read(places: readonly number[], parts: readonly number[] = [...this.parts.keys()]): AsyncGenerator<Batch> {
    const source = new ChunkSource(this.file, this.dataEnd)
    let [waiting, bytes, rows] = [[] as Batch[], 0, 0]
    for (const part of parts) {
      const device = this.table.devices[part]!
      try {
        for await (const batch of this.pointsOf(source, device, places)) {
          waiting.push(batch)
          if ((bytes += batchBytes(batch) + batch.length) < BATCH_BYTES) continue
          const full = this.finished(waiting, places, rows)
          ;[waiting, bytes, rows] = [[], 0, rows + full.length]
          yield full
        }
      } catch (error) {
        throw asBadFile(this.file, say(`a chunk of ${pathOf(device)}`, `${pathOf(device)} 的数据块`), error)
      }
    }
    if (waiting.length > 0) yield this.finished(waiting, places, rows)
  }

  /** As they are stored. */
  private async *pointsOf(source: ChunkSource, device: Device, places: readonly number[]): AsyncGenerator<Batch> {
    const series = new Map(device.series().map((own) => [own.name, own]))
    const times = [...series.values()].find(({ dataType }) => !dataType)
    const fields = (times ? places : [...this.columns.keys()]).filter((place) => this.stored[place]?.isTag === false)
    const wanted = fields.map((place) => {
      const { name, dataType } = this.stored[place]!
      const found = series.get(name)
      if (found && found.dataType !== dataType)
        throw new Damage(
          say(
            `has "${name}" as ${found.dataType}, not ${dataType}.`,
            `中“${name}”的类型是 ${found.dataType}，而不是 ${dataType}。`,
          ),
        )
      return { series: found, type: storedType(this.columns[place]!.type) }
    })
    for await (const { length, columns } of times
      ? alignedPoints(source, times, wanted)
      : unalignedPoints(source, wanted)) {
      const columnAt = (place: number): Column => {
        const column = this.stored[place]
        if (!column?.isTag) return columns[fields.indexOf(place) + 1]!
        const tag = this.table.name === undefined ? pathOf(device) : device.id[this.tags.indexOf(column) + 1]
        return takeColumn(textColumn([tag ?? null]), new Int32Array(length))
      }
      if (length > 0) yield { length, columns: places.map(columnAt) }
    }
  }

  private finished(batches: readonly Batch[], places: readonly number[], rowsBefore: number): Batch {
    const { length, columns } = concatBatches(batches)
    const typed = places.map((place, i) => {
      const { name, type } = this.columns[place]!
      const misfit = (): never => {
        throw badFile(
          this.file,
          say(`a time in "${name}" is out of range for its unit.`, `“${name}”中的时间超出了该单位的范围。`),
          say('Check the timePrecision option.', '请检查 timePrecision 选项。'),
        )
      }
      return fromStored(columns[i]!, type, { misfit })
    })
    return checkedBatch(
      this.file,
      { length, columns: typed },
      places.map((place) => this.columns[place]!.name),
      rowsBefore,
    )
  }

  private timeBounds(name: string, span: readonly bigint[]): Bounds {
    const time = this.columns[this.stored.indexOf(undefined)]!
    if (name !== time.name) return {}
    let fits = true
    const ticks = makeColumn({ type: TICKS, length: 2, data: new Uint8Array(BigInt64Array.from(span).buffer) })
    const [least, greatest] = textsOf(fromStored(ticks, time.type, { misfit: () => (fits = false) }))
    return fits ? { least: least!, greatest: greatest!, nulls: 0 } : {}
  }
}

export async function openTsFile(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  try {
    return new TsFileReader(file, await readIndex(file), settings)
  } catch (error) {
    throw asBadFile(file, say('the index', '索引'), error)
  }
}
