import { createHash } from 'node:crypto'
import { globSync, readdirSync, readFileSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { exclusively } from '../folders.ts'
import type { Command } from '../kind.ts'
import { run } from '../run.ts'
import { ensurePackages, ensurePrograms } from './debian.ts'
import { installFolder, installOnce } from './once.ts'

const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies'

/** Hadoop and Hive do not start on the newest JDKs, so the one on PATH will not do. */
const findJdk = (): string | undefined => globSync('/usr/lib/jvm/*-17-*/bin/javac')[0]?.replace(/\/bin\/javac$/, '')

/** A program made from a folder with a `pom.xml`, Java files and settings. A change to any of them installs it anew. */
export class JavaProgram {
  readonly #source: string
  readonly #arrange: ((folder: string) => Promise<void>) | undefined

  /** `arrange` runs once the jars are in `lib`. */
  constructor(source: string, arrange?: (folder: string) => Promise<void>) {
    this.#source = source
    this.#arrange = arrange
  }

  get folder(): string {
    return installFolder(this.#name)
  }

  async install(): Promise<void> {
    await ensurePackages(['openjdk-17-jdk-headless'], () => findJdk() !== undefined)
    await installOnce(this.#name, async (folder) => {
      await ensurePrograms(['maven'], ['mvn'])
      await cp(this.#source, folder, { recursive: true })
      const args = ['-B', '-q', COPY_JARS, '-DincludeScope=runtime', '-DoutputDirectory=lib']
      // Maven does not lock its local repository.
      await exclusively('maven', () => {
        console.error(`Installing ${basename(this.#source)}`)
        const env = { JAVA_HOME: findJdk()!, MAVEN_OPTS: '-XX:TieredStopAtLevel=1 -Dmaven.artifact.threads=12' }
        return run({ file: 'mvn', args, env }, { cwd: folder })
      })
      await this.#arrange?.(folder)
      const sources = globSync('*.java', { cwd: folder })
      if (sources.length === 0) return
      await run({ file: `${findJdk()}/bin/javac`, args: ['-proc:none', '-cp', 'lib/*', ...sources] }, { cwd: folder })
    })
  }

  /** Starts Java with the jars in the order of their names. `args` are options, the main class, and its arguments. */
  java(args: readonly string[], env: Command['env'] = {}): Command {
    const { folder } = this
    const jars = readdirSync(join(folder, 'lib')).map((jar) => join(folder, 'lib', jar))
    return {
      file: `${findJdk()}/bin/java`,
      args: ['-XX:-UsePerfData', '-Djava.net.preferIPv4Stack=true', ...args],
      env: { CLASSPATH: [folder, ...jars.toSorted()].join(':'), LC_ALL: 'C.UTF-8', ...env },
    }
  }

  get #name(): string {
    const hash = createHash('sha256')
    for (const name of readdirSync(this.#source).toSorted()) hash.update(readFileSync(join(this.#source, name)))
    return `${basename(this.#source)}-${hash.digest('hex').slice(0, 12)}`
  }
}

/** Options for a server that should start soon and stay small. It may reflect on these packages of `java.base`. */
export function serverOptions(heap: string, opens: readonly string[], properties: object): string[] {
  return [
    `-Xmx${heap}`,
    '-XX:+UseSerialGC',
    '-XX:TieredStopAtLevel=1',
    '-XX:ReservedCodeCacheSize=160m',
    ...opens.map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`),
    ...systemProperties(properties),
  ]
}

export function systemProperties(properties: object): string[] {
  return Object.entries(properties).map(([name, value]) => `-D${name}=${value}`)
}
