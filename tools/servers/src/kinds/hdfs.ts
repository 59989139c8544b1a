import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { curl, ensureCurl } from '../curl.ts'
import { JavaProgram, serverOptions } from '../install/java.ts'
import { HOST, USER, type Place, type ServerKind } from '../kind.ts'

const hadoop = new JavaProgram(join(import.meta.dirname, 'hdfs'), async (folder) => {
  // The jars lack the web pages; empty folders do.
  for (const name of ['hdfs', 'datanode', 'static']) await mkdir(join(folder, 'webapps', name), { recursive: true })
})

/** Hadoop's own protocol, by which Hive reaches the files. The server's port is that of WebHDFS. */
export const rpcPort = ({ port }: Place): number => port + 1

export const hdfs: ServerKind = {
  scheme: 'hdfs',
  database: '',
  url: ({ port }, path) => `hdfs://${USER}@${HOST}:${port}/${path}`,
  stopSignal: 'SIGTERM',
  crashSignal: 'SIGKILL',
  install: () => ensureCurl().then(() => hadoop.install()),
  files: () => ({}),
  serve: (place) =>
    hadoop.java([
      ...serverOptions('768m', ['lang'], {
        dir: place.folder,
        'java.io.tmpdir': `${place.folder}/`,
        'web.port': place.port,
        'rpc.port': rpcPort(place),
      }),
      'Cluster',
    ]),
  probe: ({ port }) =>
    curl('-LXPUT', '-dyes', `http://${HOST}:${port}/webhdfs/v1/.ready?op=CREATE&overwrite=true&user.name=${USER}`),
}
