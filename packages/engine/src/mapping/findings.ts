import { say, type Localized, type Problem } from '@penstock/core'

/** Collects what a mapping has to say. */
export class Findings {
  readonly notices: Localized[] = []
  readonly problems: Problem[] = []

  notice(en: string, zh: string): void {
    this.notices.push(say(en, zh))
  }

  problem(message: Localized, remedy: Localized): void {
    this.problems.push({ code: 'invalid', message, remedy })
  }
}
