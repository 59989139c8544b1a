import { PYARROW } from '@penstock/testing'
import { asDatabase, fileOf, isDatabase, isDialect } from '../ends.ts'
import { tableSql } from '../shapes.ts'
import { line, script } from '../shell.ts'
import type { Tool } from '../work.ts'
import { clientCommand } from './floor.ts'
import { pythonPeer } from './python-peer.ts'

const TRANSFER = `
import apitap
source, target, *tables = sys.argv[1:]
apitap.transfer(source, target, **({'table': tables[0]} if len(tables) == 1 else {'tables': tables}))`

const TO_PARQUET = `
import apitap
source, table, file = sys.argv[1:]
apitap.read(source, table=table).to_parquet(file, compression='snappy')`

export const apitap: Tool = pythonPeer(
  { apitap: '0.63.0', ...PYARROW },
  ({ from, to }) =>
    isDialect(from) && (isDialect(to) || to === 'parquet') ? undefined : 'It copies databases to databases or Parquet.',
  (python, { source, target, shape, tables }) => {
    const { url } = asDatabase(source)
    if (!isDatabase(target)) return python(TO_PARQUET, url, tables[0]!, fileOf(target, tables[0]!))
    const transfer = python(TRANSFER, url, target.url, ...tables)
    // In Postgres apitap builds no key, so psql adds it within the timing.
    const keys = tables.map((table) => tableSql(shape, target.connection.connector, table).finish).join('')
    return keys ? script([line(transfer), line(clientCommand(target, [keys]))]) : transfer
  },
)
