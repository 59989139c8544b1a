import type { Command } from './kind.ts'

const quote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`

/** A command as one line of shell. */
export function shellLine({ file, args, env = {} }: Command): string {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${quote(value)}`)
  return [...settings, ...[file, ...args].map(quote)].join(' ')
}

/** Several processes as one server. SIGTERM asks them all to stop; SIGQUIT, or the end of any one, kills them all. */
export function together(commands: readonly Command[]): Command {
  const script = [
    `trap 'kill -KILL $(jobs -p); wait; exit' QUIT`,
    `trap 'kill $(jobs -p); wait; exit' TERM`,
    ...commands.map((_, index) => `eval "exec env $${index + 1}" &`),
    'wait -n',
    'kill -QUIT $$',
  ]
  return { file: 'bash', args: ['-c', script.join('\n'), 'together', ...commands.map(shellLine)] }
}
