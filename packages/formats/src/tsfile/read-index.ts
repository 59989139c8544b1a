// Finds every device and series of a file, from its end.
import { formatCount, say } from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { dataTypeOf, type DataType } from '../series/types.ts'
import { ALIGNED, ByteReader, CATEGORY, MAGIC, NODE, VECTOR, VERSION } from './layout.ts'
import { readSpan, type Span } from './statistics.ts'
import type { DeviceId } from './write-index.ts'

const MAX_INDEX_BYTES = 1 << 30
const TAIL_BYTES = 4 + MAGIC.length
/** Where a file's first marker would be. */
const ENCRYPTED = 6

export interface Series extends Span {
  readonly name: string
  /** Left out for the times that aligned series share. */
  readonly dataType: DataType | undefined
  readonly aligned: boolean
  /** Their offsets. */
  readonly chunks: readonly number[]
}

export interface Device {
  readonly id: DeviceId
  /** Parsed anew each time, since a file may have millions. */
  readonly series: () => Series[]
}

export interface SchemaColumn {
  readonly name: string
  readonly dataType: DataType
  readonly isTag: boolean
}

export interface FileIndex {
  readonly devices: readonly Device[]
  /** Devices of the tree model belong to none of these. */
  readonly tables: ReadonlyMap<string, readonly SchemaColumn[]>
  readonly properties: ReadonlyMap<string | null, string | null>
  /** Where the chunks end. */
  readonly dataEnd: number
}

function knownType(id: number): DataType {
  const dataType = dataTypeOf(id)
  if (dataType) return dataType
  throw new Damage(say(`has the unknown data type ${id}.`, `含有未知的数据类型 ${id}。`))
}

interface IndexNode {
  readonly children: readonly { readonly key: DeviceId; readonly start: number; readonly end: number }[]
  readonly kind: number
}

function readNode(input: ByteReader, ofDevices: boolean): IndexNode {
  const entries = input.list(input.varint(), () => ({
    key: ofDevices ? input.deviceId() : [input.text()],
    start: input.offset(),
  }))
  const end = input.offset()
  return { children: entries.map((entry, i) => ({ ...entry, end: entries[i + 1]?.start ?? end })), kind: input.byte() }
}

function readSeries(input: ByteReader): Series {
  const [flags, name, typeId, size] = [input.byte(), input.text() ?? '', input.byte(), input.varint()]
  const dataType = typeId === VECTOR || flags & ALIGNED.time ? undefined : knownType(typeId)
  const span = readSpan(input, dataType)
  const list = new ByteReader(input.take(size))
  const chunks: number[] = []
  while (list.left > 0) {
    chunks.push(list.offset())
    if (flags & 0x3f) readSpan(list, dataType)
  }
  return { ...span, name, dataType, aligned: (flags & (ALIGNED.time | ALIGNED.value)) !== 0, chunks }
}

function readSchema(input: ByteReader): SchemaColumn[] {
  const columns = input.list(input.varint(), () => {
    const [name, [typeId]] = [input.sizedText(), input.take(3)]
    input.list(input.i32() * 2, () => input.sizedText())
    const category = input.i32()
    const holdsValues = category === CATEGORY.tag || category === CATEGORY.field
    return holdsValues ? [{ name, dataType: knownType(typeId!), isTag: category === CATEGORY.tag }] : []
  })
  return columns.flat()
}

/** `index` holds the file from `base` on. */
function devicesUnder(root: IndexNode, index: Uint8Array, base: number): Device[] {
  // A child lies before its parent, so a damaged tree cannot go round in circles.
  const open = ({ start, end }: IndexNode['children'][number], before: number): ByteReader => {
    check(start >= base && start < end && end <= before)
    return new ByteReader(index.subarray(start - base, end - base))
  }
  const seriesUnder = ({ children, kind }: IndexNode, before: number): Series[] =>
    children.flatMap((child) => {
      const input = open(child, before)
      if (kind === NODE.innerSeries) return seriesUnder(readNode(input, false), child.start)
      const series: Series[] = []
      while (input.left > 0) series.push(readSeries(input))
      return series
    })
  const walk = ({ children, kind }: IndexNode, before: number): Device[] =>
    children.flatMap((child) =>
      kind === NODE.innerDevice
        ? walk(readNode(open(child, before), true), child.start)
        : { id: child.key, series: () => seriesUnder(readNode(open(child, before), false), child.start) },
    )
  return walk(root, base + index.length)
}

async function checkEnds(file: InputFile): Promise<Uint8Array> {
  const isMagic = (bytes: Uint8Array): boolean => Buffer.compare(bytes, MAGIC) === 0
  const head = await file.read(0, Math.min(file.size, 8))
  if (!isMagic(head.subarray(0, MAGIC.length))) throw badFile(file, say('it is not a TsFile.', '它不是 TsFile 文件。'))
  const version = head[MAGIC.length]
  if (version !== undefined && version !== VERSION) {
    throw badFile(
      file,
      say(
        `it is a TsFile of version ${version}, and only version 4 is read.`,
        `它是版本 ${version} 的 TsFile，目前只支持版本 4。`,
      ),
      say('Load it into IoTDB 2, and read it from there.', '请先将其加载到 IoTDB 2，再从 IoTDB 读取。'),
    )
  }
  if (head[7] === ENCRYPTED)
    throw badFile(
      file,
      say('it is encrypted.', '该文件已加密。'),
      say('Export it without encryption.', '请导出未加密的文件。'),
    )
  const tail = file.size > 7 + TAIL_BYTES ? await file.read(file.size - TAIL_BYTES, TAIL_BYTES) : new Uint8Array()
  if (!isMagic(tail.subarray(4)))
    throw badFile(file, say('it is cut short, or is still being written.', '文件不完整，或仍在写入中。'))
  return tail
}

export async function readIndex(file: InputFile): Promise<FileIndex> {
  const size = new ByteReader(await checkEnds(file)).i32()
  const start = file.size - TAIL_BYTES - size
  check(size > 0 && start > 7 && size <= MAX_INDEX_BYTES)
  const input = new ByteReader(await file.read(start, size))
  const roots = input.list(input.varint(), () => ({ table: input.text(), root: readNode(input, true) }))
  const tables = new Map(input.list(input.varint(), () => [input.text() ?? '', readSchema(input)] as const))
  const dataEnd = input.offset()
  const filterSize = input.left > 0 ? input.varint() : 0
  input.pass(filterSize)
  if (filterSize > 0) input.list(2, () => input.varint())
  const properties = new Map(
    input.list(input.left > 0 ? input.zigzag() : 0, () => [input.text(), input.text()] as const),
  )
  check(dataEnd >= 7 && dataEnd < start)
  if (start - dataEnd > MAX_INDEX_BYTES) {
    const limit = formatCount(MAX_INDEX_BYTES)
    throw new Damage(say(`is over the limit of ${limit} bytes.`, `超过 ${limit} 字节的上限。`))
  }
  const index = await file.read(dataEnd, start - dataEnd)
  return { devices: roots.flatMap(({ root }) => devicesUnder(root, index, dataEnd)), tables, properties, dataEnd }
}
