import type { Command } from '@penstock/servers'

const quote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

/** A command as a line of shell. */
export function line({ file, args, env = {} }: Command): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`)
  return [...variables, ...[file, ...args].map(quote)].join(' ')
}

/** Lines of shell as one command, which fails when any part of it does. */
export function script(lines: readonly string[]): Command {
  return { file: 'bash', args: ['-e', '-o', 'pipefail', '-c', lines.join('\n')] }
}
