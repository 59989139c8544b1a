import { say, type Localized, type Problem, type TableMapping } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import { nextMemory, type TableMemory } from '../state/table-memory.ts'
import { mapTable } from './map-table.ts'
import { evolve, type Evolution } from './schema-change.ts'

export interface Mapped {
  readonly mapping: TableMapping
  readonly evolution: Evolution
  readonly changes: readonly Localized[]
  /** Set where a user must accept the changes before anything is written. */
  readonly question?: Problem
  /** What to remember once the changes are applied. */
  readonly memory: TableMemory
}

function questionAbout(changes: readonly Localized[]): Problem {
  return {
    code: 'schema-change',
    message: say(
      `Nothing has changed in the target yet. Once accepted: ${changes.map(({ en }) => en).join(' ')}`,
      `目标表尚未改动。接受变更后：${changes.map(({ zh }) => zh).join('')}`,
    ),
    remedy: say(
      'To go on, run again and accept them (--accept-schema-changes).',
      '如需继续，请接受这些变更并重新运行（--accept-schema-changes）。',
    ),
  }
}

/** Maps a unit in the light of its earlier runs. It changes nothing. */
export async function mapAsRemembered(
  unit: Unit,
  known: TableMemory,
  timeZone: string,
  readOnly = false,
): Promise<Mapped> {
  const evolution = await evolve(unit, known.schema)
  const mapping = await mapTable(evolution.unit, timeZone, readOnly)
  const memory = nextMemory(known, unit, mapping, evolution, timeZone)
  const [was, is] = [known.timeZone, memory.timeZone]
  const movesTimes = unit.cursor !== undefined && mapping.exists && was !== undefined && is !== undefined && was !== is
  const zoneChange = say(
    `The time zone was ${was} and is now ${is}, so rows already written no longer match their source.`,
    `时区由 ${was} 变为 ${is}，已写入的行将与源表不再一致。`,
  )
  const changes = [...evolution.changes, ...(movesTimes ? [zoneChange] : [])]
  const stops = unit.into.node.onSchemaChange === 'stop' && changes.length > 0 && mapping.problems.length === 0
  return {
    mapping,
    evolution,
    changes,
    memory,
    question: stops || evolution.lostKey || movesTimes ? questionAbout(changes) : undefined,
  }
}
