import { PenstockError, type Localized, type Problem } from '@penstock/core'

/** A failure whose HTTP status does not follow from its code. */
export class Refusal extends PenstockError {
  readonly status: number
  /** With a stale write: the job's current revision. */
  readonly revision?: number

  constructor(status: number, { code, message, remedy }: Problem, revision?: number) {
    super(code, message, remedy)
    this.status = status
    this.revision = revision
  }
}

/** The request is sound, but clashes with what is stored. */
export function conflict(message: Localized, remedy: Localized): Refusal {
  return new Refusal(409, { code: 'invalid', message, remedy })
}

export function notFound(what: Localized): PenstockError {
  return new PenstockError(
    'not-found',
    { en: `That ${what.en} does not exist.`, zh: `该${what.zh}不存在。` },
    { en: 'It may have been deleted. Reload the list.', zh: '它可能已被删除，请刷新列表。' },
  )
}
