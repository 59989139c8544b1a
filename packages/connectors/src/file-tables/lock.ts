// One writer for each table. An attempt makes its claim and then looks for others, so of two that race at least one
// sees the other. Judging a writer dead too soon costs only its work, since it is fenced before anything else is done.
import { statSync } from 'node:fs'
import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { nameTag, PenstockError, say, type LoadKey } from '@penstock/core'
import { writeText } from './small-files.ts'
import type { Attempt, WorkFolder } from './work-folder.ts'

const BEAT_MILLISECONDS = 8_000
/** Shorter than the engine's retries, so that a run which waits for a lost worker outlasts it. */
const LEASE_MILLISECONDS = 40_000
const MOST_JITTER_MILLISECONDS = 200

/** Processes that share it can see each other's ids. Containers may share a host name and not their processes. */
const MACHINE = nameTag(`${hostname()} ${statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino}`)

function hasDied(owner: string): boolean {
  const [machine, pid] = owner.split('-')
  if (machine !== MACHINE) return false
  try {
    process.kill(Number(pid), 0)
    return false
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH'
  }
}

/** `now` is by the store's clock. */
function isLive({ claim, beat, left }: Attempt, now: number): boolean {
  if (!claim || left || hasDied(claim.owner)) return false
  return now - Math.max(claim.modified, beat?.modified ?? 0) < LEASE_MILLISECONDS
}

export function fenced(table: string): PenstockError {
  return new PenstockError(
    'fenced',
    say(`A later attempt has taken over the load of "${table}".`, `“${table}”的写入已由之后的尝试接管。`),
    say('See that run for the result.', '请查看该运行的结果。'),
  )
}

function busy(table: string): PenstockError {
  return new PenstockError(
    'busy',
    say(`Another run is writing "${table}".`, `另一个运行正在写入“${table}”。`),
    say('Run again when it has finished.', '请等它结束后再运行。'),
  )
}

const isSuperseded = (key: LoadKey, attempts: readonly Attempt[]): boolean =>
  attempts.some(({ id, fence, claim, done }) => id === key.id && fence > key.fence && (claim ?? done))

/** Why an attempt no longer holds its table. */
export async function lostClaim(work: WorkFolder, key: LoadKey): Promise<PenstockError> {
  if (isSuperseded(key, await work.attempts())) return fenced(key.table)
  return new PenstockError(
    'transient',
    say(
      `Another run took "${key.table}" over while this one gave no sign of life.`,
      `本次运行无响应期间，另一个运行接管了“${key.table}”。`,
    ),
  )
}

export async function confirmClaim(work: WorkFolder, key: LoadKey): Promise<void> {
  const own = (await work.attempts()).find(({ id, fence }) => id === key.id && fence === key.fence)
  if (!own?.claim || (own.staging && (await work.hasOutcome(own)))) throw await lostClaim(work, key)
}

export interface Lock {
  readonly own: Attempt
  /** Those with a claim, highest fence first. Each is over, or must give way. */
  readonly others: readonly Attempt[]
  /** What is left of attempts whose claim has gone for good. */
  readonly remains: readonly Attempt[]
}

/** `cleanUp` is the same folder, for taking the claim back even after a stop. */
export async function lockTable(work: WorkFolder, cleanUp: WorkFolder, key: LoadKey): Promise<Lock> {
  const isOwn = ({ id, fence }: Attempt): boolean => id === key.id && fence === key.fence
  const before = await work.attempts()
  if (isSuperseded(key, before)) throw fenced(key.table)
  if (before.some((attempt) => isOwn(attempt) && attempt.claim)) throw busy(key.table)
  const path = work.pathOf(key, `.${MACHINE}-${process.pid}.claim`)
  const wasSeen = (attempt: Attempt): boolean => before.some((old) => work.pathOf(old) === work.pathOf(attempt))
  let collided = false
  try {
    await writeText(work.storage, path, '')
    const attempts = await work.attempts()
    const own = attempts.find(isOwn)
    if (!own?.claim) throw await lostClaim(work, key)
    if (isSuperseded(key, attempts)) throw fenced(key.table)
    const others = attempts.filter((attempt) => attempt !== own && attempt.claim)
    const rivals = others.filter((other) => other.id !== key.id && isLive(other, own.claim!.modified))
    collided = rivals.length > 0 && !rivals.some(wasSeen)
    if (rivals.length > 0) throw busy(key.table)
    const remains = attempts.filter((old) => !old.claim && (old.staging ?? old.beat ?? old.left) && wasSeen(old))
    return { own, others, remains }
  } catch (error) {
    await cleanUp.storage.remove(path).catch(() => {})
    // Two that came together may both give way, and must not come together again.
    if (collided) await sleep(Math.random() * MOST_JITTER_MILLISECONDS)
    throw error
  }
}

/** Keeps the lease. The function that it gives stops that, and resolves when no beat is under way. */
export function keepAlive(work: WorkFolder, own: Attempt): () => Promise<void> {
  let beating = Promise.resolve()
  const beat = async (): Promise<void> => {
    if (await work.stillClaims(own)) await writeText(work.storage, work.pathOf(own, '.beat'), '')
  }
  const timer = setInterval(() => void (beating = beating.then(beat).catch(() => {})), BEAT_MILLISECONDS).unref()
  return () => {
    clearInterval(timer)
    return beating
  }
}
