// Apache's own Python packages: the IoTDB client with NumPy tablets, and the TsFile library fed by pyarrow.
import { PYARROW } from '@penstock/testing'
import { asDatabase, fileOf, isSeries } from '../ends.ts'
import { loginOf, OPEN_SESSION, SERIES_CLIENTS } from '../series.ts'
import type { Tool } from '../work.ts'
import { pythonPeer } from './python-peer.ts'

const INTO_IOTDB = `${OPEN_SESSION}
import connectorx, numpy, pyarrow.compute
from iotdb.utils.IoTDBConstants import TSDataType
from iotdb.utils.NumpyTablet import NumpyTablet
source, table = rest
rows = connectorx.read_sql(source, f'select * from {table}', return_type='arrow').sort_by([('device', 'ascending'), ('time', 'ascending')])
names = [name for name in rows.column_names if name not in ('time', 'device')]
kinds = {'double': (TSDataType.DOUBLE, '>f8'), 'int32': (TSDataType.INT32, '>i4'), 'int64': (TSDataType.INT64, '>i8')}
types, layouts = zip(*(kinds[str(rows[name].type)] for name in names))
start = 0
for device, count in (entry.values() for entry in pyarrow.compute.value_counts(rows['device']).to_pylist()):
    for at in range(start, start + count, 100_000):
        part = rows.slice(at, min(100_000, start + count - at))
        values = [part[name].to_numpy().astype(layout) for name, layout in zip(names, layouts)]
        session.insert_aligned_tablet(NumpyTablet(f'{parent}.{device}', names, list(types), values, part['time'].to_numpy().astype('>i8')))
    start += count
session.execute_non_query_statement('flush')`

const OUT_OF_IOTDB = `${OPEN_SESSION}
import pyarrow, pyarrow.parquet
rows = session.execute_query_statement(f'select * from {parent}.* align by device', 600_000).todf()
pyarrow.parquet.write_table(pyarrow.Table.from_pandas(rows), rest[0], compression='snappy')`

const TO_TSFILE = `
import pyarrow.csv, pyarrow.parquet, tsfile
source, target, table = sys.argv[1:]
rows = (pyarrow.csv.read_csv if source.endswith('.csv') else pyarrow.parquet.read_table)(source)
rows = rows.sort_by([('device', 'ascending'), ('time', 'ascending')])
kinds = {'double': 'DOUBLE', 'int32': 'INT32', 'int64': 'INT64', 'string': 'STRING'}
columns = [
    tsfile.ColumnSchema(f.name, tsfile.TSDataType[kinds[str(f.type)]], tsfile.ColumnCategory['TAG' if f.name == 'device' else 'FIELD'])
    for f in rows.schema if f.name != 'time'
]
with tsfile.TsFileTableWriter(target, tsfile.TableSchema(table, columns)) as writer:
    for batch in rows.to_batches(100_000):
        writer.write_arrow_batch(batch)`

const peer = pythonPeer(
  { ...SERIES_CLIENTS, ...PYARROW, connectorx: '0.4.6' },
  ({ from, to }) => (from === 'iotdb' || to === 'iotdb' || to === 'tsfile' ? undefined : 'It is timed on time series.'),
  (python, { source, target, tables }) => {
    const table = tables[0]!
    if (isSeries(target)) return python(INTO_IOTDB, ...loginOf(target, table), asDatabase(source).url, table)
    if (isSeries(source)) return python(OUT_OF_IOTDB, ...loginOf(source, table), fileOf(target, table))
    return python(TO_TSFILE, fileOf(source, table), fileOf(target, table), table)
  },
)

export const apache: Tool = { ...peer, series: true }
