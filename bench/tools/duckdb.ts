import { fileOf } from '../ends.ts'
import { DUCKDB } from '../python.ts'
import type { Tool } from '../work.ts'
import { pythonPeer } from './python-peer.ts'

const TO_PARQUET = `
import duckdb
duckdb.read_csv(sys.argv[1]).write_parquet(sys.argv[2], compression='snappy')`

export const duckdb: Tool = pythonPeer(
  DUCKDB,
  ({ from, to }) =>
    from === 'csv' && to === 'parquet' ? undefined : 'It has no ORC, and reaches databases only through extensions.',
  (python, { source, target, tables: [table] }) => python(TO_PARQUET, fileOf(source, table!), fileOf(target, table!)),
)
