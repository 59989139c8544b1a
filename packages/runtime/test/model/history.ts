// One random history of an incremental job. Its number decides everything about it.
import type { SourceNodeInput } from '@penstock/core'
import type { ScratchDatabase } from '@penstock/testing'
import { expect, onTestFinished } from 'vitest'
import { expectSuccess } from '../crash/in-process.ts'
import { MOMENTS } from '../crash/moments.ts'
import { Random } from '../crash/random.ts'
import { ROUTES } from '../crash/rig.ts'
import { reached, Wiretap, type Link, type Moment } from '../crash/wiretap.ts'
import { scratch } from '../support/databases.ts'
import { MemoryStore, runSync, type SyncOptions } from '../support/run.ts'
import { CURSOR_KINDS, valueOf } from './cursor-kinds.ts'
import type { Row } from './oracle.ts'
import { Writers } from './writers.ts'

/** About how many messages a run sends its target. */
const RUN_MESSAGES = 45

export function settingOf(seed: number) {
  const round = Math.floor(seed / CURSOR_KINDS.length)
  const [from, to] = ROUTES[round % 2]!
  const mode = (seed + round + (round >> 1)) % 2 === 0 ? 'append' : 'upsert'
  const shape = (['one table', 'two shards', mode === 'append' ? 'no key' : 'one table'] as const)[seed % 3]!
  return { kind: CURSOR_KINDS[seed % CURSOR_KINDS.length]!, from, to, mode, shape } as const
}

/** Ways to weaken the job, to show that the oracle would notice. */
export interface SimplerRule {
  readonly lookback?: SourceNodeInput['lookback']
  /** The next run trusts the target's greatest cursor. */
  readonly adopts?: boolean
}

interface Shard {
  readonly name: string
  readonly writers: Writers
  readonly tap: Wiretap
}

export class History {
  private readonly seed: number
  private readonly setting: ReturnType<typeof settingOf>
  private readonly random: Random
  private readonly rule: SimplerRule
  private readonly told: string[] = []
  private shards: Shard[] = []
  private target!: ScratchDatabase
  private tap!: Wiretap
  private store = new MemoryStore()

  constructor(seed: number, rule: SimplerRule = {}) {
    this.seed = seed
    this.setting = settingOf(seed)
    this.random = new Random(seed)
    this.rule = rule
  }

  private readonly episodes = {
    'a run': async () => {},
    'lost state': async () => {
      this.store = new MemoryStore()
      for (const { writers } of this.shards) writers.oracle.coverAll()
    },
    'an emptied target': () => this.emptyTarget(),
    'a stopped run': async () => {
      const stop = new AbortController()
      const running = this.run({ signal: stop.signal })
      const link = await this.atAnyMoment(running)
      stop.abort()
      link?.release()
      await running
      await this.expectPromiseKept([])
      await this.work()
    },
    'writes during a run': () => this.checkedRun((running) => this.atAnyMoment(running)),
    'writes during a long load': async () => {
      await this.emptyTarget()
      await this.checkedRun((running) => this.at(MOMENTS['after two splits are staged'], running))
    },
    'writes before a load is resumed': async () => {
      await this.emptyTarget()
      const owed = this.owed()
      const stop = new AbortController()
      const running = this.run({ signal: stop.signal })
      await this.at(MOMENTS['after two splits are staged'], running)
      // Out of reach, the target keeps its staging, as after a crash.
      this.tap.goDown()
      stop.abort()
      await running
      this.tap.resume()
      await this.overtakeRun()
      // It finishes the interrupted run, so what has changed since that one began is owed by the next.
      const resumed = await this.run()
      expectSuccess(resumed)
      await this.expectPromiseKept(owed)
      if (this.setting.shape !== 'no key') expect(resumed.log.join('\n')).toContain('2 of 4 splits are already staged')
    },
    'a shard that is down': async () => {
      const [down, up] = this.random.shuffled(this.shards) as [Shard, Shard]
      down.tap.goDown()
      const { report } = await this.run()
      down.tap.resume()
      expect(Object.fromEntries(report.tables.map(({ shard, status }) => [shard, status]))).toEqual({
        [`${down.name}.events`]: 'failed',
        [`${up.name}.events`]: 'done',
      })
      await this.expectPromiseKept(this.shards.map((shard) => (shard === up ? shard.writers.oracle.owed() : [])))
      await this.work()
    },
  }

  async play() {
    const names = (Object.keys(this.episodes) as (keyof History['episodes'])[]).filter(
      (name) => name !== 'a shard that is down' || this.setting.shape === 'two shards',
    )
    try {
      await this.setUp()
      for (const name of ['a run', 'a run', ...this.random.shuffled([...names, 'a run'] as const)] as const) {
        this.told.push(name)
        await this.work()
        await this.episodes[name]()
        await this.checkedRun()
        const further = await this.run()
        expectSuccess(further)
        expect(
          further.report.tables.filter(({ written }) => written > 0),
          'a further run wrote rows',
        ).toEqual([])
      }
    } catch (error) {
      const story = `Replay with PENSTOCK_MODEL_SEED=${this.seed}. After: ${this.told.join(', ')}.`
      throw Object.assign(error as Error, { message: `${story}\n${(error as Error).message}` })
    } finally {
      for (const { writers } of this.shards) await writers.endTransaction('rollback')
    }
  }

  private async setUp() {
    const { kind, from, to, shape } = this.setting
    const tapOn = async (database: ScratchDatabase) => {
      const tap = await Wiretap.before(database)
      onTestFinished(() => tap[Symbol.dispose]())
      return tap
    }
    this.target = await scratch(to)
    this.tap = await tapOn(this.target)
    // Both shards count their ids from 1, and the second is far behind.
    for (const [i, name] of (shape === 'two shards' ? ['east', 'west'] : ['east']).entries()) {
      const writers = new Writers(await scratch(from), kind, this.random, shape !== 'no key', i * 50 * kind.lookback)
      await writers.createTable()
      this.shards.push({ name, writers, tap: await tapOn(writers.database) })
    }
  }

  private run(options: SyncOptions = {}) {
    const { kind, mode } = this.setting
    const [first, ...others] = this.shards as [Shard, ...Shard[]]
    const type = kind.targetType?.[this.target.connection.connector]
    const fields = ['id', 'label', 'changed'].map((name) => ({
      source: name,
      target: name,
      ...(name === 'changed' && type && { type, round: true }),
    }))
    this.tap.reset()
    return runSync(first.tap, this.tap, {
      source: {
        tables: [{ name: 'events', cursor: 'changed', splits: 4, splitColumn: 'id' }],
        lookback: this.rule.lookback,
        shardName: first.name,
        shards: others.map(({ name }) => ({ name, connection: name })),
      },
      sink: { mode, tables: [{ source: 'events', fields }] },
      settings: { parallelism: 1, timeZone: kind.timeZone },
      connections: Object.fromEntries(others.map(({ name, tap }) => [name, tap.connection])),
      store: this.store,
      ...options,
    })
  }

  /** With `pause`, the sources are written to while the run stands still. */
  private async checkedRun(pause?: (running: Promise<unknown>) => Promise<Link | undefined>) {
    const owed = this.owed()
    const running = this.run()
    if (pause) {
      const link = await pause(running)
      await this.overtakeRun()
      link?.release()
    }
    expectSuccess(await running)
    await this.expectPromiseKept(owed)
    if (!this.rule.adopts) return
    for (const kind of ['reset', 'adopt'] as const) expectSuccess(await this.run({ action: { kind } }))
  }

  private at(moment: Moment, running: Promise<unknown>) {
    return reached(this.tap.holdAt(moment), running)
  }

  /** Undefined if the run ends first. */
  private atAnyMoment(running: Promise<unknown>) {
    return this.at({ nth: 1 + this.random.below(RUN_MESSAGES) }, running).catch(() => undefined)
  }

  private owed() {
    return this.shards.map(({ writers }) => writers.oracle.owed())
  }

  private async work() {
    for (const { writers } of this.shards) await writers.work()
  }

  private async overtakeRun() {
    for (const { writers } of this.shards) await writers.overtakeRun()
  }

  private async emptyTarget() {
    await this.target.sql('delete from events')
    for (const { writers } of this.shards) writers.oracle.coverAll()
  }

  private async expectPromiseKept(owed: readonly Row[][]) {
    const { shape, mode } = this.setting
    const rows = await this.target.sql(
      `select id, label, changed, ${shape === 'two shards' ? '_shard' : `'east.events'`} from events`,
    )
    const byShard = Map.groupBy(rows, (row) => row[3])
    const faults = this.shards.flatMap(({ name, writers }, i) => {
      const own = byShard.get(`${name}.events`) ?? []
      byShard.delete(`${name}.events`)
      const stored = own.map(([id, label, cursor]) => ({
        id: Number(id),
        label: String(label),
        cursor: cursor ? valueOf(cursor) : null,
      }))
      return writers.oracle.faultsIn(stored, owed[i] ?? [], mode === 'append').map((fault) => `${name}: ${fault}`)
    })
    expect([...byShard.keys()], 'shards that never existed').toEqual([])
    expect(faults, faults.join('\n')).toEqual([])
  }
}
