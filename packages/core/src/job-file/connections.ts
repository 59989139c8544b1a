// The `connections` of a job file.
import type { Manifest } from '../connector/manifest.ts'
import { optionFields } from '../connector/options.ts'
import { optionsFrom } from '../connector/url-settings.ts'
import { readConnectionUrl, withFilledPath, type UrlContext, type UrlParts } from '../connector/url.ts'
import { PenstockError } from '../errors.ts'
import type { JobDocument } from '../job/document.ts'
import { tableOptions } from '../job/mapping.ts'
import { fillVariables, variablesIn, type Variables } from '../job/variables.ts'
import { say } from '../localized.ts'
import { invalid, type PathProblem } from './faults.ts'
import { atKey, refuse, type JobFile, type WrittenConnection } from './read.ts'
import { renameConnections } from './references.ts'

/** A line break in a variable could add a header to a list of them, so only a whole option may hold one. */
function fillOption(option: string, text: string, variables: Variables): string {
  const isWhole = /^\$\{\w+\}$/.test(text)
  return fillVariables(text, variables, (value) => {
    if (isWhole || !/[\r\n]/.test(value)) return value
    throw new PenstockError(
      'invalid',
      say(`A variable in "${option}" holds a line break.`, `“${option}”中的变量含有换行符。`),
      say('Remove it, or give the whole option as one variable.', '请删除换行符，或用一个变量提供整个配置项。'),
    )
  })
}

/** The options that it gives are not yet checked. */
export function readConnection(written: WrittenConnection, context: UrlContext): UrlParts {
  if (typeof written === 'string') return readConnectionUrl(written, context)
  const connector = fillVariables(written.connector, context.variables)
  const fields = optionFields(context.manifests.find(({ id }) => id === connector) ?? {})
  const entries = Object.entries(written).map(([key, value]): [string, unknown] => {
    const filled = typeof value === 'string' ? fillOption(key, value, context.variables) : value
    const isNumber = filled !== value && fields.some(({ name, input }) => name === key && input === 'number')
    return [key, isNumber ? Number(filled) : filled]
  })
  const { connector: _, ...options } = withFilledPath(Object.fromEntries(entries), context.parameters)
  return { connection: { connector, options }, tableSettings: {} }
}

export function variablesOf(written: WrittenConnection): string[] {
  const texts = typeof written === 'string' ? [written] : Object.values(written)
  return [...new Set(texts.flatMap((text) => (typeof text === 'string' ? variablesIn(text) : [])))]
}

export function refuseUndefinedConnections({ source, document, connections }: JobFile): void {
  const problems: PathProblem[] = []
  renameConnections(document, (name, path) => {
    const message = say(`"${name}" is not under "connections".`, `“connections”中没有“${name}”。`)
    if (!connections.has(name)) problems.push({ path, problem: invalid(message) })
    return name
  })
  refuse(source, problems)
}

/** A node takes the options in its connection's URL, under its own. */
export function withUrlOptions(
  file: JobFile,
  places: ReadonlyMap<string, UrlParts>,
  manifestOf: (connector: string) => Manifest,
): JobDocument {
  const nodes = file.document.nodes.map((node) => {
    const place = node.kind !== 'transform' && places.get(node.connection)
    if (!place) return node
    const inUrl = atKey(file, ['connections', node.connection], () =>
      optionsFrom(place.tableSettings, manifestOf(place.connection.connector), node.kind),
    )
    return inUrl ? { ...node, options: tableOptions(inUrl, node.options) } : node
  })
  return { ...file.document, nodes }
}
