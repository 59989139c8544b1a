import { absolutePath } from '@penstock/connectors/confine'
import { manifestOf } from '@penstock/connectors/manifests'
import { escapeVariables, optionFields, Parameters, PenstockError, type JobDocument } from '@penstock/core'
import { MAX_TEXT_LENGTH, renameConnections, TOO_LONG, writeJobFile } from '@penstock/core/job-file'
import type { ExportedJob } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import { publicOptions } from '../connections/options.ts'
import type { Connection as ConnectionRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'

/** Such as SHOP_PASSWORD. A name with no Latin letters gives way to the connector's. */
function variableFor({ name, connector }: ConnectionRow, option: string, taken: Set<string>): string {
  const words = /^[^a-z]*$/i.test(name) ? connector : name.replace(/^[^a-z]+/i, '')
  const stem = `${words}_${option.replace(/[A-Z]/g, '_$&')}`.replace(/[^a-z\d]+/gi, '_').toUpperCase()
  let variable = stem
  for (let number = 2; taken.has(variable); number++) variable = `${stem}_${number}`
  taken.add(variable)
  return variable
}

/** In a job file, a path may hold time expressions. In the studio it holds none. */
function escapePath(path: string): string {
  const parameters = new Parameters({ settings: { timeZone: 'UTC' } }, { time: 0 })
  return path.replace(/\$(?:\[[^\]]*]|\{system\.[\w.]+})/g, (part) =>
    parameters.fill(`$${part}`) === part ? `$${part}` : part,
  )
}

/** Secrets are never even decrypted. */
export async function exportJob({ db, settings }: Studio, document: JobDocument): Promise<ExportedJob> {
  const rows = (await requireConnections(db, document)).toSorted((one, other) => one.name.localeCompare(other.name))
  const taken = new Set(document.parameters?.map(({ name }) => name))
  const variables: ExportedJob['variables'] = []

  function written(row: ConnectionRow): object {
    const manifest = manifestOf(row.connector)
    const saved = publicOptions(row)
    // In a file, a relative path would start at the file's folder.
    const options = manifest.localFolder
      ? { ...saved, path: absolutePath(manifest.localFolder(saved), settings.fileAccess) }
      : saved
    const entries = optionFields(manifest).flatMap(({ name, label, defaultValue }) => {
      if (row.secretNames.includes(name)) {
        const variable = variableFor(row, name, taken)
        variables.push({ name: variable, connection: row.name, label })
        return [[name, `\${${variable}}`]]
      }
      const value: unknown = Reflect.get(options, name)
      if (value === undefined || value === defaultValue) return []
      return [[name, typeof value === 'string' ? escapeVariables(name === 'path' ? escapePath(value) : value) : value]]
    })
    return { connector: row.connector, ...Object.fromEntries(entries) }
  }

  const names = new Map(rows.map(({ id, name }) => [id, name]))
  const text = writeJobFile(
    renameConnections(document, (id) => names.get(id) ?? ''),
    Object.fromEntries(rows.map((row) => [row.name, written(row)])),
  )
  if (text.length > MAX_TEXT_LENGTH) throw PenstockError.from(TOO_LONG)
  return { text, variables }
}
