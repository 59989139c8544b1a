import { PYARROW } from '@penstock/testing'
import { fileOf, isDatabase, isDialect } from '../ends.ts'
import type { Tool } from '../work.ts'
import { pythonPeer } from './python-peer.ts'

/** In batches, as its memory would otherwise grow with the file. */
const CONVERT = `
import pyarrow
source, target, table = sys.argv[1:]
if source.endswith('.csv'):
    from pyarrow import csv
    batches = csv.open_csv(
        source,
        csv.ReadOptions(block_size=16 << 20),
        csv.ParseOptions(newlines_in_values=table == 'text'),
        csv.ConvertOptions(strings_can_be_null=True, quoted_strings_can_be_null=False, null_values=['']),
    )
else:
    from pyarrow import parquet
    file = parquet.ParquetFile(source)
    batches = pyarrow.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())

if target.endswith('.parquet'):
    from pyarrow import parquet
    with parquet.ParquetWriter(target, batches.schema, compression='snappy') as writer:
        for batch in batches:
            writer.write_batch(batch)
elif target.endswith('.orc'):
    from pyarrow import orc
    with orc.ORCWriter(target, compression='zlib') as writer:
        for batch in batches:
            writer.write(pyarrow.table(batch))
else:
    from adbc_driver_postgresql import dbapi
    with dbapi.connect(target) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest(table, batches, mode='create')
        connection.commit()`

export const pyarrow: Tool = pythonPeer(
  { ...PYARROW, 'adbc-driver-postgresql': '1.13.0' },
  ({ from }) => (isDialect(from) || from === 'cassandra' ? 'It is timed from files.' : undefined),
  (python, { source, target, tables: [table] }) =>
    python(CONVERT, fileOf(source, table!), isDatabase(target) ? target.url : fileOf(target, table!), table!),
)
