import { join } from 'node:path'
import { installFolder, installOnce, run, type Command } from '@penstock/servers'
import { measure } from '../measure.ts'
import { tableSql } from '../shapes.ts'
import { line, script } from '../shell.ts'
import type { Copy, Tool } from '../work.ts'
import { clientCommand } from './floor.ts'

const VERSION = '0.63.0'
const INSTALL = `apitap-${VERSION}`
const PYTHON = join(installFolder(INSTALL), 'bin', 'python')

const TRANSFER = `
import sys, apitap
source, target, *tables = sys.argv[1:]
apitap.transfer(source, target, **({'table': tables[0]} if len(tables) == 1 else {'tables': tables}))`

/** In Postgres apitap builds no key, so psql adds it within the timing. */
function command({ source, target, shape, tables }: Copy): Command {
  const transfer = { file: PYTHON, args: ['-c', TRANSFER, source.url, target.url, ...tables] }
  const keys = tables.map((table) => tableSql(shape, target.connection.connector, table).finish).join('')
  return keys ? script([line(transfer), line(clientCommand(target, [keys]))]) : transfer
}

export const apitap: Tool = {
  peer: true,
  async open() {
    await installOnce(INSTALL, async (folder) => {
      await run({ file: 'python3', args: ['-m', 'venv', folder] })
      await run({
        file: PYTHON,
        args: ['-m', 'pip', 'install', '--quiet', '--only-binary=:all:', `apitap==${VERSION}`],
      })
    })
    return { note: VERSION, copy: (work) => measure(command(work)) }
  },
}
