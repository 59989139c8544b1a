import type { Command } from '@penstock/servers'

export { shellLine as line } from '@penstock/servers'

/** Lines of shell as one command, which fails when any part of it does. */
export function script(lines: readonly string[]): Command {
  return { file: 'bash', args: ['-e', '-o', 'pipefail', '-c', lines.join('\n')] }
}
