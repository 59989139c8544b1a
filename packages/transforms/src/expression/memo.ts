// Checking an expression takes a dozen queries. The editor checks a whole job after each edit, and a job may have
// hundreds of like tables, so what was found is kept.
import { randomBytes } from 'node:crypto'
import type { Operand } from '../rows/ops.ts'

const MOST_KEPT = 1_000
const LONGEST_KEY = 20_000
/** No text within a user's SQL can be taken for a name that holds it. */
const TOKEN = randomBytes(8).toString('hex')
const LOCAL_NAME = new RegExp(`slot_(\\d+)_${TOKEN}`, 'g')

/** What an expression calls its operands while it is checked, so that the result serves any table. */
export function localName(place: number): string {
  return `slot_${place}_${TOKEN}`
}

export function withOwnNames(sql: string, operands: readonly Operand[]): string {
  return sql.replace(LOCAL_NAME, (_, place: string) => operands[Number(place)]!.name)
}

/** It keeps no failure, since each names its own node. */
export class Memo<Value> {
  private readonly kept = new Map<string, Value>()

  async get(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.kept.get(key) ?? (await find())
    this.kept.delete(key)
    if (key.length <= LONGEST_KEY) this.kept.set(key, value)
    if (this.kept.size > MOST_KEPT) this.kept.delete(this.kept.keys().next().value!)
    return value
  }
}
