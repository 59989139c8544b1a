// Holds local paths to the folders that a studio's users may reach.
import { readlink, realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve, sep } from 'node:path'
import { PenstockError, say, type FileAccess } from '@penstock/core'

/** As many links as Linux follows. */
const MAX_LINKS = 40
const MAX_PATH_LENGTH = 4_096

/** Takes a relative path from the first root, and applies each `..` to the text, before any link is followed. */
export function absolutePath(path: string, access: FileAccess | undefined): string {
  if (path.includes('\0') || path.length > MAX_PATH_LENGTH) {
    const shown = JSON.stringify(path.slice(0, 100))
    throw new PenstockError(
      'invalid',
      say(`The path ${shown} is too long, or holds a NUL character.`, `路径 ${shown} 过长或含有 NUL 字符。`),
    )
  }
  return resolve(access?.roots[0] ?? '.', path)
}

/** The absolute path to open in place of `path`, which need not exist. Throws `denied` if it leads out of reach. */
export async function confine(path: string, access: FileAccess | undefined): Promise<string> {
  return (await Confinement.of(access)).target(path)
}

/** Tells what is within reach. Of the roots and denied folders that hold a path, the innermost decides. */
export class Confinement {
  readonly #access: FileAccess | undefined
  readonly #roots: readonly string[]
  readonly #denied: readonly string[]

  private constructor(access: FileAccess | undefined, roots: readonly string[], denied: readonly string[]) {
    this.#access = access
    this.#roots = roots
    this.#denied = denied
  }

  static async of(access: FileAccess | undefined): Promise<Confinement> {
    return new Confinement(access, await realFolders(access?.roots), await realFolders(access?.denied))
  }

  /** Where a path leads, through every link. */
  async target(path: string): Promise<string> {
    const absolute = absolutePath(path, this.#access)
    return this.#access ? this.#checked(await follow(absolute), path) : absolute
  }

  /** Where a name itself lies, for replacing or removing it: a link there is not followed. */
  async entry(path: string): Promise<string> {
    const absolute = absolutePath(path, this.#access)
    if (!this.#access) return absolute
    const parent = await follow(dirname(absolute))
    const entry = this.#checked(parent && join(/*turbopackIgnore: true*/ parent, basename(absolute)), path)
    if (this.#denied.some((folder) => holds(entry, folder))) throw this.#refusal(path)
    return entry
  }

  /** For a path that has no link in it. */
  reaches(real: string): boolean {
    const innermost = (folders: readonly string[]): number =>
      Math.max(0, ...folders.filter((folder) => holds(folder, real)).map((folder) => folder.length))
    return !this.#access || innermost(this.#roots) > innermost(this.#denied)
  }

  /** Whether a folder has to stay, being a root or holding a denied one. */
  keeps(real: string): boolean {
    return [...this.#roots, ...this.#denied].some((folder) => holds(real, folder))
  }

  #checked(real: string | undefined, path: string): string {
    if (real === undefined || !this.reaches(real)) throw this.#refusal(path)
    return real
  }

  #refusal(path: string): PenstockError {
    const roots = this.#access?.roots.join(', ')
    return new PenstockError(
      'denied',
      say(`${path} is outside the folders that the studio may use.`, `${path} 不在 Penstock 允许使用的目录内。`),
      say(
        `Choose a path under ${roots}, or have an administrator add its folder to PENSTOCK_FILE_ROOTS.`,
        `请选择 ${roots} 下的路径，或请管理员将其目录加入 PENSTOCK_FILE_ROOTS。`,
      ),
    )
  }
}

function holds(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

function realFolders(folders: readonly string[] = []): Promise<string[]> {
  return Promise.all(folders.map(async (folder) => (await follow(resolve(folder))) ?? resolve(folder)))
}

/** Like `realpath`, also for what does not exist yet and for links to that. Undefined for a loop of links. */
async function follow(path: string, budget = { links: MAX_LINKS }): Promise<string | undefined> {
  const real = await realpath(path).catch(() => undefined)
  if (real !== undefined || dirname(path) === path) return real
  const parent = await follow(dirname(path), budget)
  if (parent === undefined) return undefined
  const entry = join(/*turbopackIgnore: true*/ parent, basename(path))
  const link = await readlink(entry).catch(() => undefined)
  if (link === undefined) return entry
  return budget.links-- > 0 ? follow(resolve(parent, link), budget) : undefined
}
