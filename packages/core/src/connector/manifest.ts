import type * as z from 'zod'
import type { WriteMode } from '../job/document.ts'
import type { NameRules } from '../job/names.ts'
import type { Localized } from '../localized.ts'

export type ConnectionOptions = Readonly<Record<string, unknown>>

export interface Connection {
  /** A manifest's id. */
  readonly connector: string
  readonly options: ConnectionOptions
}

export type NamespaceLevel = 'database' | 'schema'

/** Where tables live within a connection. What is left out comes from the connection's options. */
export type Namespace = Readonly<Partial<Record<NamespaceLevel, string>>>

/** All that can be known of a connector without loading its driver, so it also loads in a browser. */
export interface Manifest<Options extends z.ZodObject = z.ZodObject> {
  readonly id: string
  readonly title: string
  readonly urlSchemes: readonly string[]
  /** Each option is wrapped in `option()`, which gives the form and the redaction what they need. */
  readonly options: Options
  /** Turns a URL into input for `options`. */
  readonly fromUrl: (url: URL) => ConnectionOptions
  /** What a user picks, in order, before tables can be listed. */
  readonly levels: readonly NamespaceLevel[]
  readonly names: NameRules
  readonly source?: { readonly queries: boolean }
  readonly sink?: {
    readonly modes: readonly WriteMode[]
    readonly guarantee: Localized
    /** Offered when a user overrides a created column's type. */
    readonly commonTypes: readonly string[]
  }
}
