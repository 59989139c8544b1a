import type { Listing, StoredFile } from './storage.ts'

export function childOf(folder: string, name: string): string {
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`
}

/** By UTF-16 unit, as JavaScript's `<` compares, so that all stores and locales agree. */
export function inNameOrder(files: readonly StoredFile[], folders: readonly string[]): Listing {
  return { files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)), folders: folders.toSorted() }
}
