import type { PortCount } from '@penstock/core'
import type { PortFlow } from '../api/contract.ts'

/** Rows come in batches, so over less time a rate would jump about. */
const WINDOW_MILLISECONDS = 2_000

interface Sample {
  readonly time: number
  readonly rows: ReadonlyMap<string, number>
}

function portKey({ node, port }: PortCount): string {
  return JSON.stringify([node, port])
}

/** Turns the running totals of a job's ports into their recent rates. */
export class FlowMeter {
  readonly #samples: Sample[] = []

  measure(ports: readonly PortCount[], time: number): PortFlow[] {
    const samples = this.#samples
    samples.push({ time, rows: new Map(ports.map((port) => [portKey(port), port.rows])) })
    while (samples.length > 1 && time - samples[1]!.time >= WINDOW_MILLISECONDS) samples.shift()
    const since = samples[0]!
    const seconds = (time - since.time) / 1_000
    return ports.map((port) => {
      const gained = Math.max(0, port.rows - (since.rows.get(portKey(port)) ?? 0))
      return { ...port, rate: seconds > 0 ? Math.round(gained / seconds) : 0 }
    })
  }
}
