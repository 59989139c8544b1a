import { PenstockError } from '@penstock/core'

/** The command line is in English alone. */
export function usageError(message: string): PenstockError {
  return new PenstockError('invalid', { en: message, zh: message })
}
