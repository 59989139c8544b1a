import { PYARROW } from '@penstock/testing'
import { asDatabase, fileOf, isDialect } from '../ends.ts'
import { PARALLELISM, type Tool } from '../work.ts'
import { pythonPeer } from './python-peer.ts'

const TO_PARQUET = `
import connectorx, pyarrow.parquet
source, table, file, column = sys.argv[1:]
splits = {'partition_on': column, 'partition_num': ${PARALLELISM}} if column else {}
batches = connectorx.read_sql(source, f'select * from {table}', return_type='arrow_stream', batch_size=100_000, **splits)
with pyarrow.parquet.ParquetWriter(file, batches.schema, compression='snappy') as writer:
    for batch in batches:
        writer.write_batch(batch)`

export const connectorx: Tool = pythonPeer(
  { connectorx: '0.4.6', ...PYARROW },
  ({ from, to }) => (isDialect(from) && to === 'parquet' ? undefined : 'It is timed from databases to Parquet.'),
  (python, { source, target, shape, tables: [table] }) => {
    // It splits only by a number.
    const column = shape.columns.find(({ type }) => type === 'bigint')?.name ?? ''
    return python(TO_PARQUET, asDatabase(source).url, table!, fileOf(target, table!), column)
  },
)
