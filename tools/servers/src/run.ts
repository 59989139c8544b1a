import { execa, type Options } from 'execa'
import type { Command } from './kind.ts'

type RunOptions = Pick<Options, 'cwd' | 'uid' | 'gid' | 'timeout'> & { readonly input?: string | Uint8Array }

/** Gives a command's output. A failure throws what the command itself said. */
export async function run(command: Command, options: RunOptions = {}): Promise<string> {
  return (await runForBytes(command, options)).toString()
}

export async function runForBytes({ file, args, env }: Command, options: RunOptions = {}): Promise<Buffer> {
  const result = await execa(file, args, {
    input: '',
    ...options,
    env,
    encoding: 'buffer',
    reject: false,
    stripFinalNewline: false,
    maxBuffer: 500_000_000,
  })
  if (result.failed)
    throw new Error(
      Buffer.from(result.stderr ?? [])
        .toString()
        .trim() || result.shortMessage,
    )
  return Buffer.from(result.stdout)
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
