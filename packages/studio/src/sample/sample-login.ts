import { fitName } from '@penstock/core'
import pg from 'pg'
import type { Studio } from '../studio.ts'

export interface SampleLogin {
  readonly host: string
  readonly port: number
  readonly user: string
  readonly password: string
}

export interface Sample {
  readonly login: SampleLogin
  readonly databases: { readonly source: string; readonly target: string }
}

/** Where the sample lives: on the studio's own server, under names that start with its database's. */
export function sampleOf({ settings, vault }: Studio): Sample {
  const { host, port, database } = new pg.Client(settings.databaseUrl) // Only parses the URL.
  const named = (suffix: string): string => fitName(`${database}_${suffix}`, { maxLength: 63, unit: 'bytes' })
  return {
    login: { host, port, user: named('sample'), password: vault.derive('sample login') },
    databases: { source: named('sample_shop'), target: named('sample_target') },
  }
}
