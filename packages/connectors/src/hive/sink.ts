import type { Turn } from '@penstock/core'
import { FileSink } from '../file-tables/sink.ts'
import type { HiveHost } from './host.ts'
import type { HiveServer } from './server.ts'
import type { HiveSource } from './source.ts'
import type { Steps } from './steps.ts'

export class HiveSink extends FileSink<Steps> {
  private readonly server: HiveServer
  private readonly tables: HiveHost

  constructor(server: HiveServer, host: HiveHost, source: HiveSource) {
    super(host, source.files)
    this.server = server
    this.tables = host
  }

  /** Hive shows no session of another run, so there is none to end. Each statement waits for the turn to be confirmed. */
  override async execute(statements: readonly string[], turn: Turn): Promise<void> {
    this.tables.forgetPartitions()
    await this.server.runUserSql(statements, turn)
  }
}
