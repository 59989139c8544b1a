import type * as z from 'zod'
import type { WriteMode } from '../job/document.ts'
import type { NameRules } from '../job/names.ts'
import type { SqlRules } from '../job/sql-tokens.ts'
import type { Localized } from '../localized.ts'
import type { SampleMailing, ShownMessage } from './messages.ts'

export type ConnectionOptions = Readonly<Record<string, unknown>>

/** How one table is read or written: a node's options, with the table's own over them. */
export type TableOptions = Readonly<Record<string, unknown>>

export interface Connection {
  /** A manifest's id. */
  readonly connector: string
  readonly options: ConnectionOptions
}

export type NamespaceLevel = 'database' | 'schema' | 'folder'

/** Where tables live within a connection. What is left out comes from the connection's options. */
export type Namespace = Readonly<Partial<Record<NamespaceLevel, string>>>

/** All that can be known of a connector without loading its driver, so it also loads in a browser. */
export interface Manifest<Options extends z.ZodObject = z.ZodObject> {
  readonly id: string
  readonly title: string
  readonly urlSchemes: readonly string[]
  /** Takes a URL that would go to another connector by its scheme. */
  readonly recognizes?: (url: URL) => boolean
  /** Each option is wrapped in `option()`, which gives the form and the redaction what they need. */
  readonly options: Options
  /** Turns a URL into input for `options`. */
  readonly fromUrl: (url: URL) => ConnectionOptions
  /** A URL's query is the server's own, so Penstock's settings follow its `#`. */
  readonly settingsInFragment?: boolean
  /** What a user picks, in order, before tables can be listed. A folder may be left out, and need not exist yet. */
  readonly levels: readonly NamespaceLevel[]
  /** Where the system has its own word for a level. */
  readonly levelNames?: Readonly<Partial<Record<NamespaceLevel, Localized>>>
  /** Set where its tables lie on this machine's disk, under the folder that this gives. */
  readonly localFolder?: (options: ConnectionOptions) => string
  /** Set for a store of time series: whether a connection sees devices as paths of a tree, or as the tags of tables. */
  readonly seriesModel?: (options: ConnectionOptions) => 'tree' | 'table'
  readonly names: NameRules
  /** Where they differ from those of tables. */
  readonly columnNames?: NameRules
  /** Left out by a system that has no SQL, and so no queries, filters or statements. */
  readonly sql?: SqlRules
  readonly source?: {
    readonly queries: boolean
    /** Of each table, wrapped in `option()`. */
    readonly options?: z.ZodObject
    /** Its `Source` has `inventory`. */
    readonly newFiles?: boolean
    /** It has its own way to split a table, so a split column means nothing. */
    readonly splitsItself?: boolean
    /** Set where a table is whatever its options say, under any name: the options that a new one starts with. */
    readonly definesTables?: TableOptions
    /** Whether reading with these options could change something, so that no form previews it unasked. */
    readonly mayHaveEffect?: (options: TableOptions) => boolean
  }
  readonly sink?: {
    readonly modes: readonly WriteMode[]
    /** Why a mode is not among them, and what to do instead. */
    readonly whyNot?: Readonly<Partial<Record<WriteMode, Localized>>>
    readonly options?: z.ZodObject
    /** By format, where it takes fewer than the format has. The first is the default. */
    readonly compressions?: Readonly<Record<string, readonly string[]>>
    readonly partitions?: boolean
    /** It has no transactions: no load is `direct`, no row can be removed, and no statement may use `@table`. */
    readonly filesOnly?: boolean
    /**
     * Rows show as they are written, and writing one again changes nothing. It keeps no commit records and stages
     * nothing, yet takes several tasks; `commit` makes their rows durable. No statement may use `@table`.
     * Nothing could fence out a lost task, so its tasks stay in the process of their claim, and may share its memory.
     */
    readonly idempotent?: boolean
    /** Rows leave as messages: see `messageSink`. The engine itself remembers which were accepted. */
    readonly messages?: {
      /** For messages that people read: the first that these rows make, in its parts. */
      readonly show?: (sample: SampleMailing) => ShownMessage[]
    }
    /** A column comes into being when it is first written, so a mapped one that is missing is no fault. */
    readonly growsColumns?: boolean
    readonly guarantee: Localized
    /** Offered when a user overrides a created column's type. */
    readonly commonTypes: readonly string[]
  }
}
