// Where files are kept: a local disk, HDFS or an S3-compatible store.

export interface StoredFile {
  readonly path: string
  readonly size: number
  /** Changes whenever the file does: its size with its time or tag. */
  readonly version: string
  /** In milliseconds since 1970, by the store's clock. */
  readonly modified: number
}

export interface Listing {
  readonly files: readonly StoredFile[]
  /** Their paths. */
  readonly folders: readonly string[]
}

export interface FileOutput {
  /** Resolves when it can take more. Calls do not overlap, and it may keep the buffer. */
  write(bytes: Uint8Array): Promise<void>
  /** Once this resolves, the file is whole and durable. */
  end(): Promise<void>
  /** Frees what it holds, and never fails. Part of the file may be left. It does nothing after `end`. */
  abort(): Promise<void>
}

/**
 * Paths are absolute within the store, with `/` between names and no escapes; in S3 the first name is the bucket.
 * Folders are made as they are needed. Every failure is a `PenstockError` that names the path.
 */
export interface Storage {
  /** The path as users know it, such as `hdfs://namenode:9870/data`. It holds no secret. */
  urlOf(path: string): string
  /** What lies directly in a folder, in the order of names; undefined if there is no such folder. */
  list(folder: string): Promise<Listing | undefined>
  /** Undefined for a folder, and for what does not exist. */
  stat(path: string): Promise<StoredFile | undefined>
  /** Exactly these bytes. */
  read(path: string, start: number, length: number): Promise<Uint8Array>
  /** From `start` to the end, in chunks that the caller may keep. */
  stream(path: string, start?: number): AsyncIterable<Uint8Array>
  /** Takes the place of any file there. */
  create(path: string): Promise<FileOutput>
  /** A small file that appears whole and durable, unless one is there already. Of those who race, one gets `true`. */
  createIfAbsent(path: string, bytes: Uint8Array): Promise<boolean>
  /**
   * Moves a file, over any that is at `to`, which is never seen half-written. False if there is nothing at `from`.
   * In S3 it is a copy and a delete, so a crash may leave both.
   */
  move(from: string, to: string): Promise<boolean>
  /** Removes a file, or a folder with all that is in it. What does not exist is no fault. */
  remove(path: string): Promise<void>
  /** Removes a folder only if it holds nothing. */
  removeIfEmpty(folder: string): Promise<void>
  makeFolder(path: string): Promise<void>
  close(): Promise<void>
}
