// Interrupts a job at the changes that it makes to its store. PENSTOCK_CRASH_EVERY=1 leaves none out.
import { PenstockError, say } from '@penstock/core'
import { expect, test } from 'vitest'
import { expectSuccess } from '../in-process.ts'
import { FilesRig, type ScenarioName, type Target } from './rig.ts'
import { freezing, StorageTap, type Call } from './storage-tap.ts'

/** By scenario, how many changes lie from one interruption to the next. */
export type Strides = Partial<Record<ScenarioName, number>>

const FORCED_STRIDE = Number(process.env.PENSTOCK_CRASH_EVERY) || undefined

const momentOf = ({ change, name, paths }: Call) => `change ${change}: ${name} ${paths.join(' ')}`

/** `attempt` gives false once the run ends before the change that it is given. */
function atEachChange(
  title: string,
  strides: Strides,
  target: () => Promise<Target>,
  attempt: (rig: FilesRig, change: number) => Promise<boolean>,
) {
  const cases = Object.entries(strides) as [ScenarioName, number][]
  test.for(cases)(`${title}: %s`, { timeout: FORCED_STRIDE ? 3_600_000 : 300_000 }, async ([name, usual]) => {
    const stride = FORCED_STRIDE ?? usual
    let interruptions = 0
    for (let change = stride >> 1; ; change += stride, interruptions++) {
      await using rig = await FilesRig.setUp(name, await target())
      if (!(await attempt(rig, change))) break
    }
    expect(interruptions).toBeGreaterThanOrEqual(Math.floor(10 / stride))
  })
}

/** The run stops for good as far as the next one can tell, and wakes when that one has finished, or half-way through it. */
export function testFreezes(strides: Strides, target: () => Promise<Target>) {
  atEachChange(
    'a run that freezes is finished by the next, and changes nothing when it wakes',
    strides,
    target,
    async (rig, change) => {
      const { tap, frozen, wake } = freezing((call) => call.change === change, change % 2 === 1)
      const first = tap.around(() => rig.run())
      const call = await Promise.race([frozen, first.then(expectSuccess)])
      if (!call) return false
      const moment = momentOf(call)
      await rig.expectNoHalfLoad(moment)

      const wakesEarly = change % 3 === 0
      const successor = new StorageTap(async ({ name, paths }, proceed) => {
        if (wakesEarly && name === 'move' && paths[0]!.endsWith('/receipt')) await (wake(), first)
        return proceed()
      })
      expectSuccess(await successor.around(() => rig.run()))
      await rig.expectDelivered(moment)
      wake()
      await first
      await rig.expectDelivered(`${moment}, once woken`)
      return true
    },
  )
}

/** The change is made, and its answer is lost. */
export function testLostAnswers(strides: Strides, target: () => Promise<Target>) {
  atEachChange('a run that loses an answer tries again', strides, target, async (rig, change) => {
    const tap = new StorageTap(async (call, proceed) => {
      const result = await proceed()
      if (call.change !== change) return result
      if (call.name === 'create') await (result as { abort(): Promise<void> }).abort()
      throw new PenstockError('transient', say('The connection was lost.', '连接中断。'))
    })
    expectSuccess(await tap.around(() => rig.run()))
    const call = tap.calls.find((made) => made.change === change)
    if (call) await rig.expectRows(rig.after, momentOf(call))
    return call !== undefined
  })
}

/** From some change on there is no room for anything new, while files can still be moved and removed. */
export function testFullDisk(strides: Strides, target: () => Promise<Target>) {
  atEachChange('a full disk leaves the old rows or the new', strides, target, async (rig, change) => {
    const tap = new StorageTap(async (call, proceed) => {
      const needsRoom = ['create', 'end', 'createIfAbsent', 'makeFolder'].includes(call.name)
      if (needsRoom && call.change! >= change) throw new PenstockError('server', say('The disk is full.', '磁盘已满。'))
      return proceed()
    })
    const { report } = await tap.around(() => rig.run())
    if (report.status === 'succeeded') return rig.expectDelivered('with room for all').then(() => false)
    await rig.expectDelivered(`full from change ${change}`, rig.before)
    expectSuccess(await rig.run())
    await rig.expectDelivered(`after being full from change ${change}`)
    return true
  })
}
