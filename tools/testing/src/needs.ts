import { reasonOf, UnsupportedMachine, type ServerName } from '@penstock/servers'
import { ensureBrowser } from './browser.ts'
import { hasCorpus, NO_CORPUS } from './corpus.ts'
import { ensurePyarrow } from './python.ts'
import { runningServer } from './servers.ts'

export type Need = ServerName | 'browser' | 'pyarrow' | 'corpus'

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
    await (need === 'browser' ? ensureBrowser() : need === 'pyarrow' ? ensurePyarrow() : runningServer(need))
    return undefined
  } catch (cause) {
    const reason = `${need} is unavailable. ${reasonOf(cause)}`
    if (process.env.CI === 'true' && !(cause instanceof UnsupportedMachine)) throw new Error(reason, { cause })
    return reason
  }
}
