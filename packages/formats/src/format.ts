// What every file format gives. A format turns bytes into batches and back, and knows nothing of where files are kept.
import type { Batch, ColumnSchema, Localized } from '@penstock/core'
import type { ReadOptions, WriteOptions } from './options.ts'

export interface InputFile {
  /** Names the file in errors. Its ending says whether text is compressed. */
  readonly name: string
  readonly size: number
  /** Exactly these bytes. A call may cost a round trip to a server. */
  read(start: number, length: number): Promise<Uint8Array>
  /** From `start` to the end, in chunks that the caller may keep. Leaving the loop frees the file. */
  stream(start?: number): AsyncIterable<Uint8Array>
}

/** What a part's statistics say of one column. Bounds are canonical text of the column's type in `FileReader.columns`. */
export interface Bounds {
  /** No value is less, and none is greater. They need not be values that occur. Left out unless they can be trusted. */
  readonly least?: string
  readonly greatest?: string
  readonly nulls?: number
}

/** A row group or a stripe: the least that can be read on its own. A text file is one part. */
export interface FilePart {
  readonly rows?: number
  readonly bytes: number
  boundsOf(column: string): Bounds
}

/** It holds nothing open between calls. Every fault of the file is a `PenstockError` that names it and the place. */
export interface FileReader {
  /** With distinct names. `nativeType` is the `typeText` of `type`. */
  readonly columns: readonly ColumnSchema[]
  readonly parts: readonly FilePart[]
  /** What was inferred. */
  readonly notes: readonly Localized[]
  /** The options that inference settled on, such as the delimiter, with which more rows could be written alike. */
  readonly settled?: ReadOptions & WriteOptions
  /**
   * Non-empty batches of about 1 MB, in the file's order. Both lists hold places, and `parts` is by default all of them.
   * `columns` may be empty, and the batches then only count rows.
   */
  read(columns: readonly number[], parts?: readonly number[]): AsyncIterable<Batch>
}

export interface ReadSettings extends ReadOptions {
  /**
   * The table's columns, where they are already known. A format without types reads those of the same name (without a
   * header: the same place) as these types, and infers only the rest. One with types may use them to tell text from bytes.
   */
  readonly expected?: readonly ColumnSchema[]
}

export interface WriteSettings extends WriteOptions {
  /** For Hive 2 to 4 to read: timestamps and metadata are written as they need them. */
  readonly hive?: boolean
  /** Tells the user what became of rows, such as those that were merged into one point. */
  readonly notice?: (message: Localized) => void
}

/** Takes the file's next bytes, and resolves when it can take more. It may keep the buffer. */
export type Output = (bytes: Uint8Array) => Promise<void>

/** Calls do not overlap. A writer that is dropped unfinished holds nothing. */
export interface FileWriter {
  /** Held in memory, for the next row group or stripe. */
  readonly bufferedBytes: number
  /** The batch has the columns' types and is within their limits. */
  write(batch: Batch): Promise<void>
  /** Writes out what is buffered, however little. */
  flush(): Promise<void>
  /** A file with no rows still has its columns, where the format can say them. */
  end(): Promise<void>
}

export interface Format {
  open(file: InputFile, settings: ReadSettings): Promise<FileReader>
  /**
   * The nearest lossless column that the format holds, with its limits. For a format with types, it is exactly what
   * `open` gives for the written file. For one without, it is what `open` reads back exactly when it is `expected`.
   */
  design(column: ColumnSchema, settings: WriteSettings): ColumnSchema
  /** As `design`, for a type in the format's own spelling. Undefined where `type` is none of those. */
  designAs?(column: ColumnSchema, type: string, settings: WriteSettings): ColumnSchema | undefined
  /** Fails as `invalid` where these designed columns make no file. */
  check?(columns: readonly ColumnSchema[], settings: WriteSettings): void
  /** `columns` come from `design`, or from a table that exists. A compression that it lacks is an `invalid` error. */
  create(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter
  /** The names of a workbook's sheets that hold cells. */
  sheets?(file: InputFile): Promise<string[]>
}
