import { ensurePrograms } from './install/debian.ts'
import type { Command } from './kind.ts'

export function ensureCurl(): Promise<void> {
  return ensurePrograms(['curl'], ['curl'])
}

export function curl(...args: string[]): Command {
  return { file: 'curl', args: ['--disable', '--silent', '--show-error', '--fail', '--noproxy', '*', ...args] }
}
