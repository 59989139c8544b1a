import type { Format } from '../format.ts'
import { openArrow } from './reader.ts'
import { designArrow } from './write-schema.ts'
import { ArrowWriter } from './writer.ts'

function arrowFormat(form: 'arrow' | 'arrow-stream'): Format {
  return {
    open: openArrow,
    design: designArrow,
    create: (columns, output, settings) => new ArrowWriter(form, columns, output, settings),
  }
}

export const arrowFile = arrowFormat('arrow')
export const arrowStream = arrowFormat('arrow-stream')
