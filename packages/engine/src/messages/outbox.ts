// Which of a table's rows are still to be sent, for each way of reading it.
import { sentFolder, type Receipt } from '@penstock/core'
import { newFilesFeed, noteFilesLoaded, pendingLoadId } from '../incremental/new-files.ts'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import type { Feed } from '../run/feed.ts'
import { SentLog } from '../state/sent-log.ts'
import type { Floors } from './floors.ts'

export interface Outbox {
  readonly feed: Feed
  /** Rows in it are passed over, and rows that are accepted join it. */
  readonly log: SentLog
  /** With a cursor: where this run starts, and where the next will. */
  readonly floors?: { readonly reading: Floors; readonly next: Floors }
  /** Rows are noted as if they had been sent. */
  readonly silent?: boolean
  /** Once every row has been accepted or rejected. */
  readonly close: (receipt: Receipt) => Promise<void>
}

function logOfLoad(id: string, { store, journal }: RunContext): SentLog {
  return new SentLog(store, `${sentFolder(journal.jobKey)}/${id}`)
}

/** Every row. The log lasts until a run has sent them all. */
export async function wholeTable(unit: Unit, context: RunContext): Promise<Outbox> {
  const { journal } = context
  const [id, abandoned] = journal.loadIds(unit) as [string, string?]
  if (abandoned) await logOfLoad(abandoned, context).clear()
  const log = logOfLoad(id, context)
  return {
    feed: {},
    log,
    async close(receipt) {
      await journal.saveLoad(id, { commit: receipt })
      await log.clear()
    },
  }
}

export async function newFiles(unit: Unit, context: RunContext): Promise<Outbox> {
  context.journal.goOnWith(unit, await pendingLoadId(unit, context))
  const log = logOfLoad(context.journal.loadId(unit), context)
  return {
    feed: await newFilesFeed(unit, context),
    log,
    async close() {
      await noteFilesLoaded(unit, context)
      await log.clear()
    },
  }
}
