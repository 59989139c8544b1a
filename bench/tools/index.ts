import type { Tool } from '../work.ts'
import { apache } from './apache.ts'
import { apitap } from './apitap.ts'
import { cassandraDriver } from './cassandra-driver.ts'
import { connectorx } from './connectorx.ts'
import { duckdb } from './duckdb.ts'
import { floor } from './floor.ts'
import { penstockCli } from './penstock-cli.ts'
import { penstockStudio } from './penstock-studio.ts'
import { pgloader } from './pgloader.ts'
import { pyarrow } from './pyarrow.ts'
import { seatunnel } from './seatunnel.ts'

export const TOOLS = {
  cli: penstockCli,
  studio: penstockStudio,
  floor,
  pgloader,
  apitap,
  connectorx,
  pyarrow,
  duckdb,
  seatunnel,
  apache,
  'cassandra-driver': cassandraDriver,
} satisfies Record<string, Tool>

export type ToolName = keyof typeof TOOLS
