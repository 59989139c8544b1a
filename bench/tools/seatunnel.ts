import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { freePort, JavaProgram, systemProperties, type Command } from '@penstock/servers'
import { isFiles } from '../ends.ts'
import { measure } from '../measure.ts'
import { typeFor } from '../shapes.ts'
import type { Tool } from '../work.ts'
import { durably } from './python-peer.ts'
import { seaTunnelJob } from './seatunnel-job.ts'

const PLUGINS = { Jdbc: 'connector-jdbc', LocalFile: 'connector-file-local', Cassandra: 'connector-cassandra' }

const program = new JavaProgram(join(import.meta.dirname, 'seatunnel'), async (folder) => {
  for (const name of ['starter', 'connectors', 'plugins']) await mkdir(join(folder, name))
  for (const jar of await readdir(join(folder, 'lib'))) {
    const place = jar.startsWith('connector-') ? 'connectors' : jar.includes('-starter-') ? 'starter' : 'lib'
    await rename(join(folder, 'lib', jar), join(folder, place, jar))
  }
  const mapping = Object.entries(PLUGINS).flatMap(([name, jar]) =>
    ['source', 'sink'].map((role) => `seatunnel.${role}.${name} = ${jar}\n`),
  )
  await writeFile(join(folder, 'connectors', 'plugin-mapping.properties'), mapping.join(''))
})

function localRun(job: string, state: string, port: number): Command {
  const { folder } = program
  const properties = {
    port,
    state,
    SEATUNNEL_HOME: folder,
    'java.io.tmpdir': state,
    'hazelcast.phone.home.enabled': false,
    'seatunnel.config': `${folder}/seatunnel.yaml`,
    'hazelcast.config': `${folder}/hazelcast.yaml`,
    'hazelcast.client.config': `${folder}/hazelcast-client.yaml`,
  }
  const options = ['-Xmx2g', '-XX:+UseParallelGC', ...systemProperties(properties)]
  const main = ['org.apache.seatunnel.core.starter.seatunnel.SeaTunnelClient', '--config', job, '-m', 'local']
  return program.java([...options, ...main], { CLASSPATH: `${folder}/lib/*:${folder}/starter/*`, TZ: 'UTC' })
}

export const seatunnel: Tool = {
  peer: true,
  unsuited: ({ tables }) => (tables > 1 ? 'It is timed on one table.' : undefined),
  timeDigits: ({ to }) => (to === 'mysql' ? 0 : to === 'parquet' ? 3 : undefined),
  async open() {
    await program.install()
    const state = await mkdtemp(join(tmpdir(), 'penstock-seatunnel-'))
    const job = join(state, 'job.json')
    return {
      note: '2.3.8',
      async copy(work) {
        const { target, shape, tables } = work
        if ('folder' in target && !isFiles(target)) {
          // Its Hive sink needs a metastore service and a table, so it writes the table's files and no more.
          const columns = shape.columns.map(({ name, type }) => `${name} ${typeFor(type, 'hive')}`)
          await target.sql(`create table ${tables[0]} (${columns.join(', ')}) stored as orc`)
        }
        await writeFile(job, JSON.stringify(seaTunnelJob(work)))
        return measure(durably(localRun(job, state, await freePort()), target))
      },
      close: () => rm(state, { recursive: true }),
    }
  },
}
