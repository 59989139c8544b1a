import type { Format } from '../format.ts'
import { openCsv } from './read.ts'
import { createCsv, designCsv } from './write.ts'

export const csv: Format = { open: openCsv, design: designCsv, create: createCsv }
