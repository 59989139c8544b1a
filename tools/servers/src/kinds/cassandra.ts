import { basename, join } from 'node:path'
import { JavaProgram, serverOptions } from '../install/java.ts'
import { HOST, PASSWORD, USER, type ServerKind } from '../kind.ts'

const program = new JavaProgram(join(import.meta.dirname, 'cassandra'))

const OPENS = ['io', 'lang', 'lang.reflect', 'math', 'net', 'nio', 'util', 'util.concurrent', 'util.concurrent.atomic']
const INTERNALS = [
  'java.base/jdk.internal.misc',
  'java.base/jdk.internal.ref',
  'java.base/sun.nio.ch',
  'jdk.management/com.sun.management.internal',
]

/**
 * One node that requires a login and offers TLS. `fast` turns on Java's optimising compiler,
 * which costs more than it saves in a short test.
 */
export function cassandra({ fast }: { readonly fast: boolean }): ServerKind {
  return {
    scheme: 'cassandra',
    database: '',
    stopSignal: 'SIGTERM',
    crashSignal: 'SIGKILL',
    install: () => program.install(),
    files({ port }) {
      // Below the range that the kernel hands out, where the port after a private server's is often taken.
      const storagePort = 10_000 + (port % 10_000)
      const seeds = [{ seeds: `${HOST}:${storagePort}` }]
      const settings = {
        cluster_name: 'penstock',
        num_tokens: 4,
        partitioner: 'Murmur3Partitioner',
        endpoint_snitch: 'SimpleSnitch',
        commitlog_sync: 'periodic',
        commitlog_sync_period: '10s',
        auto_snapshot: false,
        materialized_views_enabled: true,
        listen_address: HOST,
        rpc_address: HOST,
        native_transport_port: port,
        storage_port: storagePort,
        seed_provider: [{ class_name: 'org.apache.cassandra.locator.SimpleSeedProvider', parameters: seeds }],
        authenticator: 'PasswordAuthenticator',
        authorizer: 'CassandraAuthorizer',
        client_encryption_options: { enabled: true, optional: true, keystore: 'node.p12', keystore_password: PASSWORD },
      }
      return { 'cassandra.yaml': JSON.stringify(settings, null, 2), 'tmp/.keep': '' }
    },
    initialize: () => ({
      file: 'openssl',
      args: `pkcs12 -export -in server.crt -inkey server.key -out node.p12 -passout pass:${PASSWORD}`.split(' '),
    }),
    serve({ folder }) {
      const options = serverOptions(fast ? '2g' : '768m', OPENS, {
        'java.io.tmpdir': `${folder}/tmp`,
        'jna.tmpdir': 'tmp',
        'io.netty.tryReflectionSetAccessible': true,
        'logback.configurationFile': join(program.folder, 'logback.xml'),
        'cassandra-foreground': 'yes',
        'cassandra.config': `file://${folder}/cassandra.yaml`,
        'cassandra.storagedir': 'data',
        'cassandra.skip_wait_for_gossip_to_settle': 0,
        'cassandra.superuser_setup_delay_ms': 0,
        'cassandra.auth_bcrypt_gensalt_log2_rounds': 4,
        // Flushing each change of schema takes most of a test's time. Only a private server is crashed and must keep it.
        'cassandra.test.flush_local_schema_changes': basename(folder).startsWith('private.'),
      })
      return program.java([
        ...options.filter((option) => !fast || !option.startsWith('-XX:')),
        ...INTERNALS.map((name) => `--add-opens=${name}=ALL-UNNAMED`),
        `-javaagent:${program.folder}/lib/jamm-0.4.0.jar`,
        '-XX:+ExitOnOutOfMemoryError',
        'Node',
        USER,
        PASSWORD,
      ])
    },
    probe: ({ folder }) => ({ file: 'cmp', args: [join(folder, 'pid'), join(folder, 'ready')] }),
  }
}
