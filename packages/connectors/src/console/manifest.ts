import { say, type Manifest } from '@penstock/core'
import * as z from 'zod'

/** Standard output, so it is for the command line alone. */
export const consoleManifest: Manifest = {
  id: 'console',
  title: 'Standard output',
  urlSchemes: [],
  options: z.strictObject({}),
  fromUrl: () => ({}),
  levels: [],
  names: { maxLength: Infinity, unit: 'characters' },
  sink: {
    modes: ['append'],
    guarantee: say('Rows are printed as they are read.', '读取到的行会立即输出。'),
    commonTypes: [],
  },
}
