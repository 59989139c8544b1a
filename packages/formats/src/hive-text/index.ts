import type { Format } from '../format.ts'
import { openHiveText } from './read.ts'
import { createHiveText, designHiveText } from './write.ts'

export const hiveText: Format = { open: openHiveText, design: designHiveText, create: createHiveText }
