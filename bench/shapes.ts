export type Dialect = 'mysql' | 'postgres'

export interface Column {
  readonly name: string
  /** In MariaDB's spelling. */
  readonly type: string
  /** A MariaDB expression of the row number, `seq`. */
  readonly value: string
  /** In a time series. */
  readonly role?: 'time' | 'device'
}

export interface Shape {
  readonly columns: readonly Column[]
  readonly key?: string
}

const column = (name: string, type: string, value: string): Column => ({ name, type, value })

const id = column('id', 'bigint', 'seq')

/** Twelve columns, 149 MB as text for a million rows. */
const ORDERS = [
  id,
  column('code', 'varchar(32) not null', "concat('ORD-', lpad(seq, 10, '0'))"),
  column('customer', 'int', 'crc32(seq) % 100000'),
  column('qty', 'smallint', 'seq % 50'),
  column('price', 'decimal(12,2)', '(crc32(seq * 3) % 10000000) / 100'),
  column('discount', 'double', '(crc32(seq * 7) % 1000) / 1000'),
  column(
    'maker',
    'varchar(64)',
    "elt(seq % 5 + 1, '西安金属', 'xingyun', '天威科技', 'Acme Industrial Supply', '星峰')",
  ),
  column('status', 'char(1)', "elt(seq % 3 + 1, 'N', 'P', 'S')"),
  column('created', 'date', "'2020-01-01' + interval seq % 2000 day"),
  column('updated', 'datetime(6)', "'2020-01-01' + interval seq * 61000123 microsecond"),
  column('paid', 'tinyint(1)', 'seq % 2'),
  column('note', 'varchar(200)', "if(seq % 10 = 0, null, concat(md5(seq), ' ', left(sha1(seq), seq % 40)))"),
]

function wideColumn(number: number): Column {
  const name = `c${number}`
  const random = `crc32(seq * 200 + ${number})`
  return [
    column(name, 'int', `nullif(${random} % 1000, 0)`),
    column(name, 'decimal(12,2)', `${random} / 100`),
    column(name, 'varchar(16)', `hex(${random})`),
    column(name, 'date', `'2020-01-01' + interval ${random} % 2000 day`),
  ][number % 4]!
}

/** Ten values from each of 100 devices, a second apart. `tick` says which second a row is from. */
function sensors(tick: string): Shape {
  const reading = (number: number): Column =>
    number < 8
      ? column(`v${number}`, 'double', `(${number * 1_000} + crc32(seq * 10 + ${number}) % 5000) / 100`)
      : column(`v${number}`, 'int', `crc32(seq * 10 + ${number}) % 1000`)
  return {
    columns: [
      { ...column('time', 'bigint', `1700000000000 + (${tick}) * 1000`), role: 'time' },
      { ...column('device', 'varchar(16)', "concat('d', seq % 100)"), role: 'device' },
      ...Array.from({ length: 10 }, (_, number) => reading(number)),
    ],
  }
}

export const SHAPES = {
  orders: { key: 'id', columns: ORDERS },
  narrow: {
    key: 'id',
    columns: [
      id,
      column('sensor', 'int', 'seq % 1000'),
      column('total', 'bigint', 'crc32(seq) * 1000003'),
      column('reading', 'double', '(crc32(seq * 7) % 1000000) / 1000'),
    ],
  },
  wide: { key: 'id', columns: [id, ...Array.from({ length: 199 }, (_, index) => wideColumn(index + 1))] },
  text: {
    key: 'id',
    columns: [
      id,
      column('body', 'text', String.raw`repeat(concat(sha1(seq), ' "订单"\t\\\n'), 10 + seq % 60)`),
      // Keys are in the order in which jsonb prints them, so the checksum holds for any target type.
      column('doc', 'json', "json_object('id', seq, 'tags', json_array('a', '星'), 'payload', repeat(md5(seq), 30))"),
    ],
  },
  'string-key': { key: 'id', columns: [column('id', 'varchar(32)', 'md5(seq)'), ...ORDERS.slice(1)] },
  'no-key': { columns: ORDERS },
  sensors: sensors('seq div 100'),
  'sensors-unsorted': sensors('seq div 100 * 7919 % 1000003'),
} satisfies Record<string, Shape>

export type ShapeName = keyof typeof SHAPES

/** Where a type's spelling differs from MariaDB's. DuckDB takes that of Postgres, and SeaTunnel that of Hive. */
const TYPES: Readonly<Record<'postgres' | 'hive', Readonly<Record<string, string>>>> = {
  postgres: { double: 'double precision', datetime: 'timestamp(6)', tinyint: 'smallint' },
  hive: {
    datetime: 'timestamp',
    tinyint: 'tinyint',
    varchar: 'string',
    char: 'string',
    text: 'string',
    json: 'string',
  },
}

/** A type without its length or constraint. */
export const familyOf = (type: string): string => type.replace(/\W.*/, '')

export function typeFor(type: string, system: keyof typeof TYPES): string {
  return TYPES[system][familyOf(type)] ?? type
}

/** The fastest way to a keyed table: InnoDB is stored by its key, and Postgres builds one best after the load. */
export function tableSql({ columns, key }: Shape, dialect: Dialect, table: string): { create: string; finish: string } {
  if (dialect === 'mysql') {
    const parts = [...columns.map(({ name, type }) => `${name} ${type}`), ...(key ? [`primary key (${key})`] : [])]
    return { create: `create table ${table} (${parts.join(', ')}) charset utf8mb4;`, finish: '' }
  }
  const parts = columns.map(({ name, type }) => `${name} ${typeFor(type, 'postgres')}`)
  return {
    create: `create table ${table} (${parts.join(', ')});`,
    finish: key ? `alter table ${table} add primary key (${key});` : '',
  }
}
