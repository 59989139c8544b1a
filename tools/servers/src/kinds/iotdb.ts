import { join } from 'node:path'
import { JavaProgram, serverOptions } from '../install/java.ts'
import { HOST, type ServerKind } from '../kind.ts'

const program = new JavaProgram(join(import.meta.dirname, 'iotdb'))

/** Both are fixed when the server first starts. */
interface Variant {
  readonly precision: 'ms' | 'us' | 'ns'
  /** It then speaks only Thrift's compact protocol. */
  readonly compact: boolean
  /** With Java's optimising compiler, which costs more than it saves in a short test. */
  readonly fast?: boolean
}

/** The nodes also take the six ports after the client's. */
export function iotdb({ precision, compact, fast }: Variant): ServerKind {
  return {
    scheme: 'iotdb',
    database: '',
    url: ({ port }, database) => `iotdb://root:root@${HOST}:${port}/${database}`,
    stopSignal: 'SIGTERM',
    crashSignal: 'SIGKILL',
    install: () => program.install(),
    files({ port }) {
      const settings = {
        dn_rpc_address: HOST,
        dn_internal_address: HOST,
        cn_internal_address: HOST,
        dn_rpc_port: port,
        cn_internal_port: port + 1,
        cn_seed_config_node: `${HOST}:${port + 1}`,
        dn_seed_config_node: `${HOST}:${port + 1}`,
        cn_consensus_port: port + 2,
        dn_internal_port: port + 3,
        dn_mpp_data_exchange_port: port + 4,
        dn_schema_region_consensus_port: port + 5,
        dn_data_region_consensus_port: port + 6,
        timestamp_precision: precision,
        dn_rpc_thrift_compression_enable: compact,
        dn_join_cluster_retry_interval_ms: 500,
        disk_space_warning_threshold: 0.001,
      }
      const lines = Object.entries(settings).map((setting) => `${setting.join('=')}\n`)
      return { 'conf/iotdb-system.properties': lines.join(''), 'tmp/.keep': '' }
    },
    serve({ folder }) {
      const options = serverOptions('2g', ['io', 'lang', 'net', 'nio', 'util', 'util.concurrent'], {
        'java.io.tmpdir': `${folder}/tmp`,
        'jna.tmpdir': 'tmp',
        'file.encoding': 'UTF-8',
        'logback.configurationFile': join(program.folder, 'logback.xml'),
        'iotdb-foreground': 'yes',
        IOTDB_HOME: folder,
        CONFIGNODE_HOME: folder,
        IOTDB_CONF: 'conf',
        CONFIGNODE_CONF: 'conf',
        TSFILE_CONF: 'conf',
        // Each database takes up to 80 MB of this; past it, writes to a new database fail with status 906.
        OFF_HEAP_MEMORY: '4G',
      })
      const chosen = options.filter((option) => !fast || !option.startsWith('-XX:'))
      return program.java([...chosen, '-XX:MaxDirectMemorySize=4g', 'Nodes'])
    },
    probe: ({ port }) => program.java(['-XX:TieredStopAtLevel=1', 'Ready', String(port), String(compact)]),
  }
}
