import type { SharedState } from '@penstock/core'

/** A turn further off than this was booked by a clock that has since been put right. */
const FURTHEST_TURN_MILLISECONDS = 6 * 3_600_000

export interface Rate {
  readonly count: number
  readonly milliseconds: number
}

/**
 * Books the next time at which one more message keeps to the rate, among all who share the state, and gives the wait
 * until then. Turns are first come, first served, so a job with many rows cannot shut out one with few.
 */
export async function bookTurn(state: SharedState, key: string, rate: Rate, mostWait = Infinity): Promise<number> {
  for (;;) {
    const entry = (await state.list(key)).find((found) => found.key === key)
    const now = Date.now()
    const booked = (JSON.parse(entry?.value ?? '[]') as number[]).filter(
      (time) => time > now - rate.milliseconds && time < now + FURTHEST_TURN_MILLISECONDS,
    )
    const turn = Math.max(now, (booked.at(-rate.count) ?? -Infinity) + rate.milliseconds)
    if (turn - now > mostWait) return turn - now
    const value = JSON.stringify([...booked, turn].sort((a, b) => a - b))
    if (await state.put(key, value, entry?.revision ?? 0)) return Math.max(0, turn - Date.now())
  }
}
