import { say } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import { Cursor } from './cursor.ts'
import { cursorMapping } from './status.ts'
import { greatestInTarget } from './watermark.ts'

async function adoptedBound(unit: Unit, timeZone: string): Promise<string | undefined> {
  const mapping = await cursorMapping(unit, timeZone)
  if (!mapping.exists) return undefined
  const cursor = new Cursor(unit, mapping, timeZone)
  return cursor.toSource(await greatestInTarget(unit, mapping, cursor, await cursor.now(unit.from.source)))
}

/** Forgets the bound or, to adopt a filled target, sets it to that target's greatest cursor so far. */
export async function setBound(
  unit: Unit,
  kind: 'reset' | 'adopt',
  { cursors, progress, settings }: RunContext,
): Promise<void> {
  // A table that has a bound keeps it: rows above it in the target may be those of a run that was cut short.
  const bound =
    kind === 'adopt' ? ((await cursors.get(unit)).bound ?? (await adoptedBound(unit, settings.timeZone))) : undefined
  await cursors.change(unit, kind === 'reset' ? { bound, devices: undefined } : { bound })
  progress.logTable(
    unit,
    'info',
    bound === undefined
      ? say(
          'the next run reads every row, and writes those that the target lacks.',
          '下次运行将读取全部数据，并写入目标表缺少的行。',
        )
      : say(`the watermark is now ${bound}.`, `水位现在为 ${bound}。`),
  )
}
