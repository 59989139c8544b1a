import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { run } from '@penstock/servers'
import { fileOf, isFiles, isSeries, sourceTable, type End } from '../ends.ts'
import { measure } from '../measure.ts'
import { schemaFile } from '../series.ts'
import { PARALLELISM, type Copy, type Tool } from '../work.ts'

export const LAUNCHER = join(import.meta.dirname, '../../bin/penstock.js')

/** The Node that the user has, so that the time includes any switch to the project's own. */
const USERS_NODE = process.env.npm_node_execpath ?? process.execPath

function targetUrl(target: End): string {
  if (isFiles(target)) return `${target.folder.url}?format=${target.format}`
  return isSeries(target) ? `${target.url}?keyDevice=device&keyTimestamp=time` : target.url
}

function syncArgs({ source, target, tables, cursor, mode, verify }: Copy<End>): string[] {
  return [
    verify ? 'verify' : 'sync',
    ...(cursor ? [`--cursor=${cursor}`] : []),
    ...(mode ? [`--mode=${mode}`] : []),
    `--from=${isFiles(source) ? fileOf(source, tables[0]!) : source.url}`,
    `--to=${targetUrl(target)}`,
    `--tables=${tables.map((table) => sourceTable(source, table)).join(',')}`,
    `--parallelism=${PARALLELISM}`,
  ]
}

async function convertArgs({ source, target, shape, tables }: Copy<End>, folder: string): Promise<string[]> {
  const [table, schema] = [tables[0]!, join(folder, 'import.schema')]
  await writeFile(schema, schemaFile(shape, table))
  const places = { source: fileOf(source, table), target: dirname(fileOf(target, table)), schema, fail_dir: folder }
  return ['tsfile', ...Object.entries(places).map(([flag, path]) => `--${flag}=${path}`)]
}

async function jobArgs({ source, target, tables, steps = [] }: Copy<End>, folder: string): Promise<string[]> {
  const sources = tables.map((name) => ({ id: name, kind: 'source', connection: name, tables: [{ name }] }))
  const chain = [
    ...steps.map((step, at) => ({ id: `step${at}`, kind: 'transform', ...step })),
    { id: 'sink', kind: 'sink', connection: 'target' },
  ]
  const ports = tables.length > 1 ? ['left', 'right'] : ['in']
  const job = {
    connections: {
      ...Object.fromEntries(tables.map((name) => [name, isFiles(source) ? fileOf(source, name) : source.url])),
      target: targetUrl(target),
    },
    nodes: [...sources, ...chain],
    edges: [
      ...sources.map(({ id }, at) => ({ from: id, to: chain[0]!.id, toPort: ports[at] })),
      ...chain.slice(1).map(({ id }, at) => ({ from: chain[at]!.id, to: id })),
    ],
    settings: { parallelism: PARALLELISM },
  }
  const file = join(folder, 'job.json')
  await writeFile(file, JSON.stringify(job))
  return ['run', file]
}

function argsFor(work: Copy<End>, folder: string): Promise<string[]> | string[] {
  if (work.steps) return jobArgs(work, folder)
  return isFiles(work.target) && work.target.format === 'tsfile' ? convertArgs(work, folder) : syncArgs(work)
}

export const penstockCli: Tool = {
  series: true,
  async open() {
    // Builds what is stale, outside the timing.
    await run({ file: USERS_NODE, args: [LAUNCHER, '--help'] })
    const version = await run({ file: USERS_NODE, args: ['--version'] })
    const folder = await mkdtemp(join(tmpdir(), 'penstock-bench-'))
    return {
      note: `launched by Node ${version.trim()}`,
      copy: async (work) => {
        const args = await argsFor(work, folder)
        return measure({ file: USERS_NODE, args: [LAUNCHER, ...args, '--json'], env: { PENSTOCK_DATA_DIR: folder } })
      },
      close: () => rm(folder, { recursive: true }),
    }
  },
}
