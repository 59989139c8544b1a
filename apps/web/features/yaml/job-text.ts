// The studio's documents name connections by id. Their text names them as users do.
import { connectionsOf, listNames, say, type JobDocument } from '@penstock/core'
import {
  invalid,
  readJobText,
  refuse,
  renameConnections,
  TextError,
  writeJobText,
  type JobText,
  type PathProblem,
  type TextFault,
} from '@penstock/core/job-file'
import type { SavedConnection } from '@penstock/studio/contract'

type Named = Pick<SavedConnection, 'id' | 'name'>

export interface Reading {
  readonly text: string
  /** Left out where there are faults. */
  readonly job?: JobText
  readonly faults: readonly TextFault[]
}

export function textOf(document: JobDocument, connections: readonly Named[]): string {
  const names = new Map(connections.map(({ id, name }) => [id, name]))
  return writeJobText(renameConnections(document, (id) => names.get(id) ?? id))
}

/** A deleted connection that `current` still names keeps its id, so that it does not hold up other edits. */
export function readingOf(text: string, connections: readonly Named[], current: JobDocument): Reading {
  const ids = new Map([
    ...[...connectionsOf(current), ...connections.map(({ id }) => id)].map((id) => [id, id] as const),
    ...connections.map(({ id, name }) => [name, id] as const),
  ])
  const known = listNames(connections.map(({ name }) => name))
  const remedy = known
    ? say(`Use one of: ${known}.`, `可用的数据源：${known}。`)
    : say('Add one under Connections.', '请先在“数据源”页面中新建。')
  try {
    const { source, document: named } = readJobText(text)
    const unknown: PathProblem[] = []
    const document = renameConnections(named, (name, path) => {
      if (!ids.has(name)) {
        const message = say(`No connection is called "${name}".`, `没有名为“${name}”的数据源。`)
        unknown.push({ path, problem: invalid(message, remedy) })
      }
      return ids.get(name) ?? name
    })
    refuse(source, unknown)
    return { text, job: { source, document }, faults: [] }
  } catch (error) {
    if (error instanceof TextError) return { text, faults: error.faults }
    throw error
  }
}
