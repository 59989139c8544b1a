import * as connectors from '@penstock/connectors'
import type { Alert, AlertTarget, SharedState } from '@penstock/core'

/** A longer wait for a robot's rate limit is left to the outbox. */
const MOST_WAIT_MILLISECONDS = 5_000

export function sendAlert(target: AlertTarget, alert: Alert, signal: AbortSignal, shared: SharedState): Promise<void> {
  return connectors.sendAlert(target, alert, { signal, shared, mostWait: MOST_WAIT_MILLISECONDS, notice: () => {} })
}
