// Apache's Python client for Cassandra: a process for each range of tokens, with the next page always on its way.
import { HOST, PASSWORD, USER } from '@penstock/servers'
import { CASSANDRA_DRIVER, PYARROW } from '@penstock/testing'
import { fileOf, isKeyspace } from '../ends.ts'
import { PARALLELISM } from '../work.ts'
import { pythonPeer } from './python-peer.ts'

const OUT_OF_CASSANDRA = `
import multiprocessing, queue, pyarrow, pyarrow.parquet
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster
from cassandra.query import SimpleStatement, tuple_factory
host, port, user, password, keyspace, table, target, parts = sys.argv[1:]
TYPES = {'bigint': 'int64', 'int': 'int32', 'smallint': 'int16', 'tinyint': 'int8', 'double': 'float64', 'varchar': 'string'}

def column(values, kind):
    if kind == 'date':
        return pyarrow.array([None if day is None else day.days_from_epoch for day in values], 'date32')
    if kind == 'decimal':
        return pyarrow.array(values, pyarrow.decimal128(38, 10))
    return pyarrow.array(values, 'timestamp[ms]' if kind == 'timestamp' else TYPES[kind])

def copy(part):
    cluster = Cluster([host], int(port), auth_provider=PlainTextAuthProvider(user, password), protocol_version=4, compression=False)
    session = cluster.connect(keyspace)
    session.row_factory = tuple_factory
    schema = cluster.metadata.keyspaces[keyspace].tables[table]
    token = f'token({schema.partition_key[0].name})'
    low, high = (-2**63 + (2**64 - 1) * edge // int(parts) for edge in (part, part + 1))
    select = f'select {", ".join(schema.columns)} from {table} where {token} > {low} and {token} <= {high}'
    future, pages, writer = session.execute_async(SimpleStatement(select, fetch_size=10_000), timeout=120), queue.Queue(), None
    future.add_callbacks(pages.put, pages.put)
    more = True
    while more:
        rows = pages.get()
        if isinstance(rows, Exception):
            raise rows
        if more := future.has_more_pages:
            future.start_fetching_next_page()
        if rows:
            kinds = (each.cql_type.replace('text', 'varchar') for each in schema.columns.values())
            page = pyarrow.table(list(map(column, zip(*rows), kinds)), list(schema.columns))
            writer = writer or pyarrow.parquet.ParquetWriter(target.replace('.parquet', f'-{part}.parquet'), page.schema, compression='snappy')
            writer.write_table(page)
    if writer:
        writer.close()
    cluster.shutdown()

workers = [multiprocessing.get_context('fork').Process(target=copy, args=(part,)) for part in range(int(parts))]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
sys.exit(any(worker.exitcode for worker in workers))`

export const cassandraDriver = pythonPeer(
  { ...CASSANDRA_DRIVER, ...PYARROW },
  ({ from }) => (from === 'cassandra' ? undefined : 'It reads Cassandra.'),
  (python, { source, target, tables }) => {
    if (!isKeyspace(source)) throw new Error('A keyspace is needed here.')
    const login = [HOST, String(source.server.place.port), USER, PASSWORD, source.keyspace]
    return python(OUT_OF_CASSANDRA, ...login, tables[0]!, fileOf(target, tables[0]!), String(PARALLELISM))
  },
)
