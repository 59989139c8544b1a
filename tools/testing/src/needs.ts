import { isServerName, reasonOf, UnsupportedMachine, type ServerName } from '@penstock/servers'
import { ensureBrowser } from './browser.ts'
import { hasCorpus, NO_CORPUS } from './corpus.ts'
import { ensureCassandraClient, ensurePyarrow, ensureSeriesClients } from './python.ts'
import { runningServer } from './servers.ts'

const PROGRAMS = {
  browser: ensureBrowser,
  pyarrow: ensurePyarrow,
  'series-clients': ensureSeriesClients,
  'cassandra-client': ensureCassandraClient,
}

export type Need = ServerName | keyof typeof PROGRAMS | 'corpus'

/**
 * Installs and starts what a test needs. Gives the reason to skip it, or undefined when all is there.
 * With CI=true, a server or program that this machine could have and does not throws instead.
 */
export async function skipReason(needs: readonly Need[]): Promise<string | undefined> {
  return (await Promise.all(needs.map(whyMissing))).filter(Boolean).join(' ') || undefined
}

async function whyMissing(need: Need): Promise<string | undefined> {
  if (need === 'corpus') return hasCorpus() ? undefined : NO_CORPUS
  try {
    await (isServerName(need) ? runningServer(need) : PROGRAMS[need]())
    return undefined
  } catch (cause) {
    const reason = `${need} is unavailable. ${reasonOf(cause)}`
    if (process.env.CI === 'true' && !(cause instanceof UnsupportedMachine)) throw new Error(reason, { cause })
    return reason
  }
}
