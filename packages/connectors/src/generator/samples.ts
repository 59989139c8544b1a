// Tables that need no definition, for a first job.
import type { GeneratorTableInput } from './manifest.ts'

const EVERY_TYPE = {
  boolean: 'boolean',
  int8: 'int8',
  int16: 'int16',
  int32: 'int32',
  uint64: 'uint64',
  float32: 'float32',
  float64: 'float64',
  decimal: 'decimal(18,4)',
  numeric: 'decimal(50,10)',
  text: 'text',
  binary: 'binary',
  bits: 'bits(8)',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
  instant: 'instant',
  duration: 'duration',
  json: 'json',
  uuid: 'uuid',
  array: 'array<int32>',
  map: 'map<text,float64>',
  struct: 'struct<name:text,tags:array<text>>',
}

export const SAMPLES: ReadonlyMap<string, GeneratorTableInput['columns']> = new Map(
  Object.entries({
    sample_customers: [
      { name: 'id', type: 'int64', key: true },
      { name: 'name', type: 'text(40)', length: '4-12' },
      { name: 'city', type: 'text(40)', choices: ['Berlin', 'Lagos', 'São Paulo', '上海', 'Toronto'] },
      { name: 'born', type: 'date', min: '1950-01-01', max: '2005-12-31', nulls: 0.1 },
      { name: 'active', type: 'boolean' },
    ],
    sample_orders: [
      { name: 'id', type: 'int64', key: true },
      { name: 'customer_id', type: 'int64', min: 1, max: 100 },
      { name: 'status', type: 'text(16)', choices: ['new', 'paid', 'shipped', 'cancelled'] },
      { name: 'amount', type: 'decimal(10,2)', min: 1, max: 500 },
      { name: 'note', type: 'text', length: '0-40', nulls: 0.5 },
      { name: 'ordered_at', type: 'timestamp(0)', start: '2024-01-01 00:00:00', step: 1 },
    ],
    sample_types: [
      { name: 'id', type: 'int64', key: true },
      ...Object.entries(EVERY_TYPE).map(([name, type]) => ({ name: `${name}_value`, type, nulls: 0.1 })),
    ],
  }),
)
