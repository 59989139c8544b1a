// A job file's connections, as the studio reads them: with none of its own environment, and no file opened.
import { pathToFileURL } from 'node:url'
import { absolutePath, confine } from '@penstock/connectors/confine'
import { manifestOf, manifests } from '@penstock/connectors/manifests'
import {
  hasVariable,
  listNames,
  namesAFile,
  optionFields,
  parseOrThrow,
  PenstockError,
  say,
  toProblem,
  type Connection,
  type ConnectionOptions,
  type UrlParts,
  type Variables,
} from '@penstock/core'
import { readConnection, sameValue, variablesOf, type WrittenConnection } from '@penstock/core/job-file'
import type { PlannedConnection } from '../api/contract.ts'
import { publicOptions } from '../connections/options.ts'
import type { Connection as ConnectionRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'

const CHOOSE_ONE = say(
  'Set the connection up yourself, or choose a saved one.',
  '请手动新建数据源，或选择已有的数据源。',
)

/** Stands for a variable whose value is not known. It is a valid host, user and folder. */
const UNKNOWN = 'penstock-unknown'

function isUnknown(value: unknown): boolean {
  return typeof value === 'string' ? value.includes(UNKNOWN) : Number.isNaN(value)
}

/** A saved connection is the same in every run. */
function fixedText(part: string): string {
  if (part.startsWith('$$')) return part.slice(1)
  if (!/^\$\{|yy|MM|dd|HH/.test(part)) return part
  throw new PenstockError(
    'invalid',
    say('A saved connection’s path cannot change from run to run.', '数据源的路径不能随每次运行而变化。'),
    say('Move that part of it to the node’s "folder".', '请将路径中变化的部分移到节点的“folder”中。'),
  )
}

function read({ settings }: Studio, name: string, written: WrittenConnection, variables: Variables): UrlParts {
  if (written === '-')
    throw new PenstockError('invalid', say('The studio has no standard output.', '此处不支持标准输出。'), CHOOSE_ONE)
  return readConnection(written, {
    what: `"${name}"`,
    variables,
    manifests,
    parameters: { fill: fixedText },
    fileUrl: (path) => (path === UNKNOWN ? undefined : pathToFileURL(absolutePath(path, settings.fileAccess))),
  })
}

async function checked({ settings }: Studio, { connector, options }: Connection): Promise<Connection> {
  const manifest = manifestOf(connector)
  const inFile = optionFields(manifest).find((field) => namesAFile(field, options[field.name]))?.label
  if (inFile) {
    const message = say(`"${inFile.en}" is given as the path of a file.`, `“${inFile.zh}”是以文件路径的形式给出的。`)
    throw new PenstockError('invalid', message, CHOOSE_ONE)
  }
  const parsed = parseOrThrow(manifest.options, options)
  if (manifest.localFolder) await confine(manifest.localFolder(parsed), settings.fileAccess)
  return { connector, options: parsed }
}

/** With its secrets, to be saved. */
export async function connectionToCreate(
  studio: Studio,
  name: string,
  written: WrittenConnection,
  variables: Variables,
): Promise<UrlParts> {
  const missing = listNames(variablesOf(written).filter((variable) => !hasVariable(variables, variable)))
  if (missing) {
    throw new PenstockError(
      'invalid',
      say(`Connection "${name}" needs a value for ${missing}.`, `数据源“${name}”需要 ${missing} 的值。`),
      say('Give it, or choose a saved connection.', '请填写该值，或选择已有的数据源。'),
    )
  }
  const parts = read(studio, name, written, variables)
  return { ...parts, connection: await checked(studio, parts.connection) }
}

/** As much as the file says without its variables; undefined where that is nothing. */
function sketchOf(studio: Studio, name: string, written: WrittenConnection): UrlParts | undefined {
  try {
    const unknowns = Object.fromEntries(variablesOf(written).map((variable) => [variable, UNKNOWN]))
    const parts = read(studio, name, written, unknowns)
    manifestOf(parts.connection.connector)
    return parts
  } catch {
    return undefined
  }
}

/** For a connection that a saved one replaces: its URL still says how tables are read or written. */
export function replacedConnection(studio: Studio, name: string, written: WrittenConnection): UrlParts | undefined {
  const sketch = sketchOf(studio, name, written)
  const setting = Object.entries(sketch?.tableSettings ?? {}).find(([, value]) => isUnknown(value))?.[0]
  if (setting === undefined) return sketch
  throw new PenstockError(
    'invalid',
    say(`In the URL of "${name}", a variable gives "${setting}".`, `“${name}”的 URL 中，“${setting}”由变量提供。`),
    say('Write its value there, or move it to the node’s options.', '请直接写出该值，或将其移到节点的 options 中。'),
  )
}

/** `perhaps` where a variable or a secret hides part of the place. */
function samePlace(studio: Studio, { connector, options }: Connection, row: ConnectionRow): 'yes' | 'no' | 'perhaps' {
  if (connector !== row.connector) return 'no'
  const manifest = manifestOf(connector)
  const normal = (given: ConnectionOptions): ConnectionOptions =>
    manifest.localFolder ? { path: absolutePath(manifest.localFolder(given), studio.settings.fileAccess) } : given
  const [ours, theirs] = [normal(options), normal(publicOptions(row))]
  let isSure = true
  for (const { name, address, secret, defaultValue } of optionFields(manifest)) {
    if (!address && !manifest.levels.some((level) => level === name)) continue
    const isHidden = secret ? ours[name] !== undefined || row.secretNames.includes(name) : isUnknown(ours[name])
    if (isHidden) isSure = false
    else if (!sameValue(ours[name] ?? defaultValue, theirs[name] ?? defaultValue)) return 'no'
  }
  const [model, savedModel] = [ours, theirs].map((given) => manifest.seriesModel?.(given))
  return model !== savedModel ? 'no' : isSure ? 'yes' : 'perhaps'
}

/** A name alone never matches a connection that leads elsewhere, since the job would then write to the wrong place. */
function matchOf(
  studio: Studio,
  name: string,
  connection: Connection | undefined,
  rows: readonly ConnectionRow[],
): PlannedConnection['match'] {
  const namesake = rows.find((row) => row.name === name)
  if (namesake && (!connection || samePlace(studio, connection, namesake) !== 'no'))
    return { id: namesake.id, by: 'name' }
  const there = rows.filter((row) => connection && samePlace(studio, connection, row) === 'yes')
  const best = there.find((row) => publicOptions(row).user === connection?.options.user) ?? there[0]
  return best ? { id: best.id, by: 'address' } : null
}

export async function planConnection(
  studio: Studio,
  name: string,
  written: WrittenConnection,
  rows: readonly ConnectionRow[],
): Promise<PlannedConnection> {
  const variables = variablesOf(written)
  const connection = sketchOf(studio, name, written)?.connection
  const fields = optionFields(connection ? manifestOf(connection.connector) : {})
  const shown = fields.flatMap(({ name: option, secret }) => {
    const value = connection!.options[option]
    return secret || value === undefined || isUnknown(value) ? [] : [[option, value]]
  })
  const problem =
    variables.length > 0 ? null : await connectionToCreate(studio, name, written, {}).then(() => null, toProblem)
  const isReadable = connection !== undefined || variables.length > 0
  return {
    name,
    connector: connection?.connector ?? null,
    options: Object.fromEntries(shown),
    variables,
    multiline: variables.filter(
      (variable) =>
        typeof written !== 'string' &&
        fields.some((field) => field.multiline && written[field.name] === `\${${variable}}`),
    ),
    match: isReadable ? matchOf(studio, name, connection, rows) : null,
    problem,
  }
}
