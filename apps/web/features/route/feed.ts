import type { FlowTable, JobDocument } from '@penstock/core'
import { createContext, use } from 'react'

/** What reaches a sink on the canvas. */
export interface Feed {
  /** The sink and all that is upstream of it. */
  readonly document: Pick<JobDocument, 'nodes' | 'edges'>
  readonly tables: readonly FlowTable[]
}

/**
 * Within it, a route's editors change only the sink. Unless one source feeds that directly, the route's source is a
 * stand-in with no connection, which lists the tables that arrive.
 */
export const FeedContext = createContext<Feed | undefined>(undefined)

export function useFeed(): Feed | undefined {
  return use(FeedContext)
}
