import { globSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { curl, ensureCurl } from '../curl.ts'
import { JavaProgram, serverOptions } from '../install/java.ts'
import { HOST, PASSWORD, USER, type Command, type Place, type ServerKind } from '../kind.ts'
import { run } from '../run.ts'
import { together } from '../shell.ts'
import { S3_PORT } from './s3.ts'

const OPENS = 'io lang lang.reflect net nio time util util.concurrent util.concurrent.atomic util.regex'.split(' ')

const program = new JavaProgram(join(import.meta.dirname, 'hive'), async (folder) => {
  const [archive] = globSync(`${folder}/lib/*-bin.tar.gz`)
  const schema = ['--strip-components=1', '--wildcards', '*/scripts/metastore/upgrade/derby']
  await run({ file: 'tar', args: ['-xzf', archive!, ...schema] }, { cwd: folder })
  // Rival copies of classes that other jars hold.
  const rivals = globSync(`${folder}/lib/{slf4j-log4j12-*,slf4j-reload4j-*,log4j-1.2.17.jar,hadoop-client-api-*}`)
  await Promise.all([archive!, ...rivals].map((file) => rm(file)))
})

/** Where Hive's own JDBC driver takes statements: see `hive/Sql.java`. */
export const jdbcGateway = ({ port }: Place): URL => new URL(`http://${HOST}:${port + 1}`)

function hiveJava({ folder, port }: Place, ...main: string[]): Command {
  const options = serverOptions('2g', OPENS, {
    dir: folder,
    user: USER,
    password: PASSWORD,
    's3.endpoint': `http://${HOST}:${S3_PORT}`,
    'java.io.tmpdir': `${folder}/tmp`,
    'derby.system.durability': 'test',
    'hive.log.dir': folder,
    'hive.log.level': 'WARN',
    'hive.server2.thrift.port': port,
  })
  return program.java([...options, ...main], {
    METASTORE_HOME: program.folder,
    AWS_ACCESS_KEY_ID: USER,
    AWS_SECRET_ACCESS_KEY: PASSWORD,
    // Not UTC, so that a time which is shifted shows.
    TZ: 'Asia/Shanghai',
  })
}

/** HiveServer2, with its metastore and Tez in the same process. */
export const hive: ServerKind = {
  scheme: 'hive',
  database: 'default',
  stopSignal: 'SIGTERM',
  crashSignal: 'SIGQUIT',
  install: () => ensureCurl().then(() => program.install()),
  files: () => ({ 'tmp/.keep': '' }),
  initialize: (place) =>
    hiveJava(
      place,
      'org.apache.hadoop.hive.metastore.tools.schematool.MetastoreSchemaTool',
      ...'-dbType derby -initSchema'.split(' '),
    ),
  serve: (place) =>
    together([
      hiveJava(place, 'org.apache.hive.service.server.HiveServer2'),
      program.java([
        // In UTC the driver shifts no timestamp, not even one in a daylight-saving gap.
        ...serverOptions('512m', [], {
          'user.timezone': 'UTC',
          'log4j2.level': 'OFF',
          'sun.net.httpserver.nodelay': true,
        }),
        'Sql',
        `jdbc:hive2://${HOST}:${place.port}/default`,
        jdbcGateway(place).port,
      ]),
    ]),
  probe: (place) => curl('--data', '["use default"]', jdbcGateway(place).href),
}
