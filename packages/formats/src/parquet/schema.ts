// Parquet's flat list of schema elements, as a tree of logical types with their levels, and back.
import { entryType, MAX_NESTING, say, type ColumnSchema, type LogicalType } from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { distinctNames, fileColumn } from '../columnar/names.ts'
import { tickLimits } from '../columnar/ticks.ts'
import { INT96_LIMITS } from './int96.ts'
import { leafElement, leafType, storedWidth } from './leaf-type.ts'
import type { SchemaElement } from './metadata.ts'

interface Levels {
  /** From this definition level on, the value is not NULL. */
  readonly defined: number
  /** From this one on, it has a place in its column: no list around it is NULL or empty. */
  readonly placed: number
  /** The lists around it, which is its greatest repetition level. */
  readonly depth: number
}

export interface Node extends Levels {
  readonly type: LogicalType
  /** A list's element, a map's entry or a struct's fields. */
  readonly children: readonly Node[]
  readonly leaves: readonly Leaf[]
}

export interface Leaf extends Levels {
  readonly type: LogicalType
  readonly element: SchemaElement
  readonly path: readonly string[]
  /** Among the chunks of a row group. */
  readonly place: number
  readonly width: number
}

export interface Field {
  readonly column: ColumnSchema
  readonly node: Node
}

interface Tree {
  readonly element: SchemaElement
  readonly children: readonly Tree[]
  readonly path: readonly string[]
  readonly place: number
}

const tooDeep = (): Damage =>
  new Damage(say(`nests types more than ${MAX_NESTING} deep.`, `中的类型嵌套超过 ${MAX_NESTING} 层。`))

function treeOf(elements: readonly SchemaElement[]): Tree {
  let [next, leaves] = [0, 0]
  const take = (parent?: readonly string[]): Tree => {
    const element = elements[next++]
    check(element)
    const path = parent ? [...parent, element.name] : []
    // A list or a map takes two levels.
    if (path.length > 2 * MAX_NESTING + 1) throw tooDeep()
    const children: Tree[] = []
    while (children.length < (element.children ?? 0)) children.push(take(path))
    return { element, children, path, place: parent && children.length === 0 ? leaves++ : -1 }
  }
  const root = take()
  check(next === elements.length)
  return root
}

function parentNode(type: LogicalType, levels: Levels, children: readonly Node[]): Node {
  return { ...levels, type, children, leaves: children.flatMap((child) => child.leaves) }
}

function inList({ defined, depth }: Levels): Levels {
  return { defined: defined + 1, placed: defined + 1, depth: depth + 1 }
}

const isRepeated = ({ element }: Tree): boolean => element.repetition === 'REPEATED'
const elementOf = (type?: LogicalType): LogicalType | undefined => (type?.kind === 'array' ? type.element : undefined)

/** Hive folds names to lower case. */
function typeNamed(fields: readonly { name: string; type: LogicalType }[], name: string): LogicalType | undefined {
  const folded = name.toLowerCase()
  return (fields.find((field) => field.name === name) ?? fields.find((field) => field.name.toLowerCase() === folded))
    ?.type
}

function listNode(levels: Levels, element: Node): Node {
  return parentNode({ kind: 'array', element: element.type }, levels, [element])
}

function mapNode({ children }: Tree, levels: Levels, expected?: LogicalType): Node {
  const wanted = expected?.kind === 'map' ? [expected.key, expected.value] : []
  const [key, value] = children.map((child, place) => fieldNode(child, inList(levels), wanted[place]))
  check(key && children.length <= 2)
  if (!value) return listNode(levels, key)
  const type = { kind: 'map', key: key.type, value: value.type } as const
  return parentNode(type, levels, [parentNode(entryType(type), inList(levels), [key, value])])
}

/** Old writers left out the middle level of a list. These are the specification's signs of that. */
function isElementItself({ element, children }: Tree, listName: string): boolean {
  return children.length !== 1 || isRepeated(children[0]!) || ['array', `${listName}_tuple`].includes(element.name)
}

/** The node of a tree's type, whatever its repetition. */
function valueNode(tree: Tree, levels: Levels, expected?: LogicalType): Node {
  const { element, children, path, place } = tree
  const [first] = children
  if (!first) {
    const width = storedWidth(element)
    const type = leafType(element, expected)
    return { ...levels, type, children: [], leaves: [{ ...levels, type, element, path, place, width }] }
  }
  if (children.length === 1 && isRepeated(first)) {
    if (element.annotation?.map || element.converted?.startsWith('MAP')) return mapNode(first, levels, expected)
    if (element.annotation?.list || element.converted === 'LIST') {
      const inner = isElementItself(first, element.name)
        ? valueNode(first, inList(levels), elementOf(expected))
        : fieldNode(first.children[0]!, inList(levels), elementOf(expected))
      return listNode(levels, inner)
    }
  }
  const wanted = expected?.kind === 'struct' ? expected.fields : []
  const nodes = children.map((child) => fieldNode(child, levels, typeNamed(wanted, child.element.name)))
  const names = distinctNames(children.map((child) => child.element.name))
  return parentNode({ kind: 'struct', fields: nodes.map(({ type }, i) => ({ name: names[i]!, type })) }, levels, nodes)
}

function fieldNode(tree: Tree, parent: Levels, expected?: LogicalType): Node {
  const { repetition } = tree.element
  check(repetition && repetition !== 'UNKNOWN')
  if (repetition === 'REPEATED') return listNode(parent, valueNode(tree, inList(parent), elementOf(expected)))
  return valueNode(tree, { ...parent, defined: parent.defined + Number(repetition === 'OPTIONAL') }, expected)
}

/** A map and its entries count once. */
function nestingOf({ type, children }: Node): number {
  return children.reduce((most, child) => Math.max(most, nestingOf(child) + Number(type.kind !== 'map')), 0)
}

export function readSchema(elements: readonly SchemaElement[], expected: readonly ColumnSchema[] = []): Field[] {
  const { children } = treeOf(elements)
  const names = distinctNames(children.map(({ element }) => element.name))
  return children.map((tree, place) => {
    const name = names[place]!
    const node = fieldNode(tree, { defined: 0, placed: 0, depth: 0 }, typeNamed(expected, name))
    if (nestingOf(node) > MAX_NESTING) throw tooDeep()
    const hasInt96 = node.leaves.some(({ element }) => element.physical === 'INT96')
    return {
      node,
      column: fileColumn(name, node.type, node.defined > 0, hasInt96 ? INT96_LIMITS : tickLimits(node.type)),
    }
  })
}

function elementsOf(name: string, type: LogicalType, nullable: boolean, hive: boolean): SchemaElement[] {
  const own = { name, repetition: nullable ? 'OPTIONAL' : 'REQUIRED' } as const
  if (type.kind === 'array') {
    return [
      { ...own, children: 1, converted: 'LIST', annotation: { list: {} } },
      { name: 'list', repetition: 'REPEATED', children: 1 },
      ...elementsOf('element', type.element, true, hive),
    ]
  }
  if (type.kind === 'map') {
    return [
      { ...own, children: 1, converted: 'MAP', annotation: { map: {} } },
      { name: 'key_value', repetition: 'REPEATED', children: 2 },
      ...elementsOf('key', type.key, false, hive),
      ...elementsOf('value', type.value, true, hive),
    ]
  }
  if (type.kind !== 'struct' || type.fields.length === 0) return [{ ...own, ...leafElement(type, hive) }]
  const fields = type.fields.flatMap((field) => elementsOf(field.name, field.type, true, hive))
  return [{ ...own, children: type.fields.length }, ...fields]
}

export function writeSchema(columns: readonly ColumnSchema[], hive: boolean): SchemaElement[] {
  const elements = columns.flatMap(({ name, type, nullable }) => elementsOf(name, type, nullable, hive))
  return [{ name: 'schema', children: columns.length }, ...elements]
}
