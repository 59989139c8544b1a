// Parsed YAML as plain JSON values.
import { isAlias, isMap, isNode, isScalar, isSeq, type Node, type Scalar, type YAMLMap } from 'yaml'
import { toProblem, type Problem } from '../errors.ts'
import { say } from '../localized.ts'
import type { Path, TextError } from './faults.ts'
import { losesDigits, wantsNumber, wantsText } from './scalars.ts'
import {
  keyText,
  MAX_NESTING,
  MAX_TEXT_LENGTH,
  syntaxProblem,
  TOO_DEEP,
  TOO_LONG,
  type YamlSource,
} from './yaml-source.ts'

/** Fills the variables of a text. It runs after parsing, so a value can never add structure. */
export type Fill = (text: string, path: Path) => string

interface Anchored {
  readonly value: unknown
  /** Of its text, with aliases written out. */
  readonly length: number
  readonly height: number
}

const NO_ANCHOR = syntaxProblem(
  'AN_ALIAS_HAS_NO_ANCHOR',
  say('Put a value that starts with * in quotes.', '以 * 开头的值需要加引号。'),
)
const REPEATED_KEY = syntaxProblem('DUPLICATE_KEY', say('Remove one of the two keys.', '键重复，请删除其中一个。'))
const ODD_KEY = syntaxProblem(
  'A_KEY_IS_NOT_TEXT',
  say('Put a value that holds { or [ in quotes.', '含有 { 或 [ 的值需要加引号。'),
)

class Conversion {
  private readonly source: YamlSource
  private readonly fill: Fill | undefined
  private readonly anchors = new Map<string, Anchored>()
  private readonly path: (string | number)[] = []
  private length: number
  private deepest = 0

  constructor(source: YamlSource, fill?: Fill) {
    this.source = source
    this.fill = fill
    this.length = source.text.length
  }

  valueOf(node: unknown): unknown {
    if (!isNode(node)) return null
    const depth = this.path.length
    if (isAlias(node)) {
      const anchored = this.anchors.get(node.source)
      if (!anchored) throw this.error(NO_ANCHOR, node)
      this.length += anchored.length
      if (this.length > MAX_TEXT_LENGTH) throw this.error(TOO_LONG, node)
      this.reach(depth + anchored.height, node)
      return anchored.value
    }
    const { length, deepest } = this
    this.deepest = 0
    this.reach(depth, node)
    let value: unknown
    if (isMap(node)) value = this.mapOf(node)
    else if (isSeq(node)) value = node.items.map((item, index) => this.childOf(index, item))
    else value = this.scalarOf(node)
    if (node.anchor) {
      const [from, to] = node.range!
      this.anchors.set(node.anchor, { value, length: to - from + this.length - length, height: this.deepest - depth })
    }
    this.deepest = Math.max(deepest, this.deepest)
    return value
  }

  private reach(depth: number, node: Node): void {
    if (depth > MAX_NESTING) throw this.error(TOO_DEEP, node)
    this.deepest = Math.max(this.deepest, depth)
  }

  private childOf(key: string | number, node: unknown): unknown {
    this.path.push(key)
    const value = this.valueOf(node)
    this.path.pop()
    return value
  }

  private mapOf(map: YAMLMap): object {
    const entries = new Map<string, unknown>()
    let varies = false
    for (const { key, value } of map.items) {
      const name = keyText(key)
      if (name === undefined) throw this.error(ODD_KEY, isNode(key) ? key : map)
      if (entries.has(name)) throw this.error(REPEATED_KEY, key as Node)
      const converted = this.childOf(name, value)
      entries.set(name, converted)
      if (name === 'constant' || name === 'value')
        varies ||= isScalar(value) && typeof value.value === 'string' && converted !== value.value
    }
    // A field or partition that a variable fills changes from run to run.
    if (varies && this.path[0] === 'nodes' && !this.path.includes('options') && !entries.has('varies'))
      entries.set('varies', true)
    return Object.fromEntries(entries)
  }

  private scalarOf(node: Scalar): unknown {
    const { value, source = '', tag } = node
    const { path } = this
    if (value === null) return null
    if (typeof value !== 'string') {
      const isKept = typeof value === 'boolean' || (typeof value === 'number' && !losesDigits(path, source, value))
      return isKept && (tag || !wantsText(path)) ? value : source
    }
    try {
      const filled = this.fill?.(value, path) ?? value
      return filled !== value && wantsNumber(path) ? Number(filled) : filled
    } catch (error) {
      throw this.error(toProblem(error), node)
    }
  }

  private error(problem: Problem, { range }: Node): TextError {
    return this.source.error(problem, range?.[0] ?? 0, range?.[1])
  }
}

export function plainValues(source: YamlSource, fill?: Fill): unknown {
  return new Conversion(source, fill).valueOf(source.root)
}
