// PENSTOCK_CRASH_KILLS sets the number of kills. PENSTOCK_CRASH_SEED chooses other scenarios and moments.
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { NO_FAULTS, sumOf, type Faults } from './checker.ts'
import { bundledCommand } from './command.ts'
import { expectSuccess, jobFor } from './in-process.ts'
import { Random } from './random.ts'
import { Rig, ROUTES } from './rig.ts'
import { SCENARIOS, type ScenarioName } from './scenarios.ts'

const KILLS = Number(process.env.PENSTOCK_CRASH_KILLS ?? 8)
const SEED = Number(process.env.PENSTOCK_CRASH_SEED ?? 1)
/** A recovery may be killed too. */
const MOST_KILLS_IN_A_ROW = 3
const PARALLELISM = 2
/** A client does not wait on its goodbye, so a kill there would race the run's own end. */
const NOT_A_GOODBYE = /^[^]{6}/

const command = bundledCommand()

describeWith(['mariadb', 'mysql', 'postgres'], 'runs that are killed at random', () => {
  const rigs = [...ROUTES, ['postgres', 'mysql'] as const].map(([from, to]) => Rig.forSuite(from, to))
  const random = new Random(SEED)
  /** How many messages the target hears in a whole run, by target and scenario. */
  const lengths = new Map<string, number>()

  /** False if the run finished before the chosen message. */
  async function killAtRandom(rig: Rig, start: ReturnType<typeof command.jobOn>, length: number) {
    rig.to.reset()
    const moment = {
      statements: [NOT_A_GOODBYE],
      nth: 1 + random.below(length),
      answered: random.share() < 0.5,
      share: random.pick([0, random.share()]),
    }
    const run = start()
    const link = await Promise.race([rig.to.holdAt(moment), run.ended.then(() => undefined)])
    const wasAlive = await run.kill()
    // What was on its way either still arrives or is lost.
    if (random.share() < 0.5) link?.release()
    else link?.cut()
    if (!wasAlive) expect(await run.ended).toMatchObject({ code: 0 })
    return wasAlive
  }

  test(`lose, double and alter nothing in ${KILLS} kills`, { timeout: 120_000 + KILLS * 15_000 }, async () => {
    const summary = { attempts: 0, kills: 0, jobs: 0, rows: 0 }
    const found: Faults[] = []
    const failures: string[] = []
    for (; summary.kills < KILLS; summary.jobs++) {
      const rig = random.pick(rigs)
      const scenario = random.pick(Object.keys(SCENARIOS) as ScenarioName[])
      const name = `${rig.target.server.place.port} ${scenario}`
      const start = command.jobOn(rig)
      if (!lengths.has(name)) {
        expectSuccess(await (await jobFor(rig, scenario, PARALLELISM))())
        lengths.set(name, rig.to.count(NOT_A_GOODBYE))
      }
      await rig.setUp(scenario, () => start().ended, PARALLELISM)

      let unfinished = true
      for (let left = 1 + random.below(MOST_KILLS_IN_A_ROW); unfinished && left > 0 && summary.kills < KILLS; left--) {
        summary.attempts++
        unfinished = await killAtRandom(rig, start, lengths.get(name)!)
        if (unfinished) summary.kills++
        await rig.expectNoHalfLoad()
      }
      rig.to.reset()
      const { code, log } = unfinished ? await start().ended : { code: 0, log: '' }
      const { rows, faults, leftOver } = await rig.audit()
      summary.rows += rows
      found.push(faults)
      if (code !== 0 || leftOver.length > 0 || Object.values(faults).some(Boolean))
        failures.push(`job ${summary.jobs} (${scenario}): ${JSON.stringify({ code, faults, leftOver, log })}`)
    }
    const { missing, doubled, altered } = sumOf(found)
    console.log(
      `Seed ${SEED}: ${summary.attempts} kills tried in ${summary.jobs} jobs, ${summary.kills} landed in a live run. ` +
        `Rows checked: ${summary.rows}. Missing: ${missing}. Doubled: ${doubled}. Altered: ${altered}.`,
    )
    expect(failures).toEqual([])
    expect(sumOf(found)).toEqual(NO_FAULTS)
  })
})
