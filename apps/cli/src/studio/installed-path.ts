import { join } from 'node:path'
import { PenstockError, say } from '@penstock/core'

/** A path within the installation. This code runs from a bundle, so only the launcher knows where that is. */
export function installedPath(...parts: string[]): string {
  const root = process.env.PENSTOCK_ROOT
  if (root) return join(root, ...parts)
  throw new PenstockError(
    'invalid',
    say('PENSTOCK_ROOT is not set.', '未设置 PENSTOCK_ROOT。'),
    say(
      'Start Penstock through bin/penstock.js, which sets it.',
      '请通过 bin/penstock.js 启动 Penstock，它会设置该变量。',
    ),
  )
}
