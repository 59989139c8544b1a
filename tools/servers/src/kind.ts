export const HOST = '127.0.0.1'
export const USER = 'penstock'
export const PASSWORD = 'penstock'

export interface Command {
  readonly file: string
  readonly args: readonly string[]
  readonly env?: Readonly<Record<string, string>>
}

/** Where one instance of a server lives. */
export interface Place {
  readonly folder: string
  readonly port: number
  readonly tls: boolean
}

/** What differs from one server product to the next. Everything else is in `Server`. */
export interface ServerKind {
  readonly scheme: 'mysql' | 'postgres' | 'redis' | 'hive' | 'hdfs' | 's3' | 'iotdb' | 'cassandra'
  /** The database that a new instance has. */
  readonly database: string
  /** For a product whose address is not `scheme://user:password@host:port/database`. */
  url?(place: Place, database: string): string
  /** The product refuses to run as root. */
  readonly unprivileged?: boolean
  readonly stopSignal: NodeJS.Signals
  /** Ends every process of the server at once, so that the next start has to recover. */
  readonly crashSignal: NodeJS.Signals
  /** Installs what is missing, or throws the reason. Quick when nothing is. */
  install(): Promise<void>
  /** Files to write into a new folder, by name. */
  files(place: Place): Readonly<Record<string, string>>
  initialize?(place: Place): Command
  /** Must stay in the foreground and name the folder in its arguments, by which its process is recognised. */
  serve(place: Place): Command
  /** The product's own client, logged in over TCP, reading statements from standard input. */
  client?(place: Place, database: string): Command
  /** What succeeds once the server is ready: arguments for the client, or a command of its own. */
  readonly probe: readonly string[] | ((place: Place) => Command)
}

/** The server does not exist for this machine, so its absence is no fault of the setup. */
export class UnsupportedMachine extends Error {}
