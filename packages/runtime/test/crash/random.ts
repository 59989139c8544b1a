import { hash } from 'node:crypto'

/** The same seed gives the same choices. */
export class Random {
  private readonly seed: number
  private draws = 0

  constructor(seed: number) {
    this.seed = seed
  }

  /** From 0 up to, but not including, 1. */
  share() {
    return hash('sha256', `${this.seed} ${this.draws++}`, 'buffer').readUInt32BE() / 2 ** 32
  }

  below(limit: number) {
    return Math.floor(this.share() * limit)
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items]
    return items.map(() => left.splice(this.below(left.length), 1)[0]!)
  }
}
