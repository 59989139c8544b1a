import type { Command } from '@penstock/servers'
import { hasFolder, type End } from '../ends.ts'
import { measure } from '../measure.ts'
import { pythonWith } from '../python.ts'
import { line, script } from '../shell.ts'
import type { Copy, Tool } from '../work.ts'

type Python = Awaited<ReturnType<typeof pythonWith>>

/** Penstock's files are durable when it ends, so a peer's are synced within the timing. */
export function durably(command: Command, target: End): Command {
  if (!hasFolder(target)) return command
  const sync = { file: 'find', args: [target.folder.path, '-type', 'f', '-exec', 'sync', '{}', '+'] }
  return script([line(command), line(sync)])
}

/** A peer from PyPI. The first package is the one that the report names the version of. */
export function pythonPeer(
  versions: Readonly<Record<string, string>>,
  unsuited: Tool['unsuited'],
  command: (python: Python, work: Copy<End>) => Command,
): Tool {
  return {
    peer: true,
    unsuited,
    async open() {
      const python = await pythonWith(versions)
      return { note: Object.values(versions)[0], copy: (work) => measure(durably(command(python, work), work.target)) }
    },
  }
}
