import { execa, type Options } from 'execa'
import type { Command } from './kind.ts'

type RunOptions = Pick<Options, 'cwd' | 'uid' | 'gid' | 'timeout'> & { readonly input?: string }

/** Gives a command's output. A failure throws what the command itself said. */
export async function run({ file, args, env }: Command, options: RunOptions = {}): Promise<string> {
  const result = await execa(file, args, {
    input: '',
    ...options,
    env,
    reject: false,
    stripFinalNewline: false,
    maxBuffer: 500_000_000,
  })
  if (result.failed) throw new Error(result.stderr?.trim() || result.shortMessage)
  return result.stdout
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
