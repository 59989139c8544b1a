import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { run } from '@penstock/servers'
import { fileOf, isFiles } from '../ends.ts'
import { measure } from '../measure.ts'
import { PARALLELISM, type Tool } from '../work.ts'

export const LAUNCHER = join(import.meta.dirname, '../../bin/penstock.js')

/** The Node that the user has, so that the time includes any switch to the project's own. */
const USERS_NODE = process.env.npm_node_execpath ?? process.execPath

export const penstockCli: Tool = {
  async open() {
    // Builds what is stale, outside the timing.
    await run({ file: USERS_NODE, args: [LAUNCHER, '--help'] })
    const version = await run({ file: USERS_NODE, args: ['--version'] })
    const folder = await mkdtemp(join(tmpdir(), 'penstock-bench-'))
    return {
      note: `launched by Node ${version.trim()}`,
      copy: ({ source, target, tables, cursor, mode, verify }) =>
        measure({
          file: USERS_NODE,
          args: [
            LAUNCHER,
            verify ? 'verify' : 'sync',
            ...(cursor ? [`--cursor=${cursor}`] : []),
            ...(mode ? [`--mode=${mode}`] : []),
            `--from=${isFiles(source) ? fileOf(source, tables[0]!) : source.url}`,
            `--to=${isFiles(target) ? `${target.folder.url}?format=${target.format}` : target.url}`,
            `--tables=${tables.join(',')}`,
            `--parallelism=${PARALLELISM}`,
            '--json',
          ],
          env: { PENSTOCK_DATA_DIR: folder },
        }),
      close: () => rm(folder, { recursive: true }),
    }
  },
}
