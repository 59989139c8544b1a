import {
  PenstockError,
  toProblem,
  type CursorStatus,
  type JobSettings,
  type StateReader,
  type TableMapping,
} from '@penstock/core'
import { mapTable } from '../mapping/map-table.ts'
import { evolve } from '../mapping/schema-change.ts'
import { schemaOf, type Unit } from '../plan/units.ts'
import type { CursorStates } from '../state/cursor-states.ts'
import { Cursor } from './cursor.ts'
import { targetHasRows, watermarkOf } from './watermark.ts'

/** The mapping of the cursor and any device alone, which no change to the other columns can upset. */
export async function cursorMapping(unit: Unit, timeZone: string): Promise<TableMapping> {
  const needed = [unit.cursor, ...(schemaOf(unit)?.series?.device ?? [])].map((name) => name?.toLowerCase())
  const fields = unit.settings.fields?.filter(({ source }) => needed.includes(source?.toLowerCase()))
  const into = { ...unit.into, node: { ...unit.into.node, mode: 'append' as const } }
  const evolved = await evolve({ ...unit, into, sibling: undefined, partitions: [], settings: { fields } }, undefined)
  const mapping = await mapTable(evolved.unit, timeZone, true)
  if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
  return mapping
}

export async function cursorStatus(
  unit: Unit,
  cursors: CursorStates<StateReader>,
  { timeZone }: JobSettings,
): Promise<CursorStatus> {
  const state = await cursors.get(unit)
  const known = {
    table: unit.name,
    shard: unit.shard?.value,
    target: unit.targetName,
    sink: unit.into.node.id,
    cursor: String(unit.cursor),
    rejectedWaiting: state.rejected?.count ?? 0,
  }
  try {
    const mapping = await cursorMapping(unit, timeZone)
    const cursor = new Cursor(unit, mapping, timeZone)
    const watermark = await watermarkOf(unit, mapping, cursor, state)
    const { source, target } = mapping
    return {
      ...known,
      watermark,
      readsFrom: watermark === undefined ? undefined : cursor.windowBelow(watermark)?.source.from,
      canAdopt: state.bound === undefined && (await targetHasRows(unit)),
      unindexed: [
        ...(source.kind === 'table' && !source.files && !source.indexed.includes(cursor.source.name)
          ? ['source' as const]
          : []),
        ...(target.files || target.indexed.includes(cursor.target.name) ? [] : ['target' as const]),
      ],
    }
  } catch (error) {
    return { ...known, canAdopt: false, unindexed: [], problem: toProblem(error) }
  }
}
