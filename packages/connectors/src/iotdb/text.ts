// Names and values in IoTDB's two kinds of SQL.
import { PenstockError, say } from '@penstock/core'

const NODE = /`(?:[^`]|``)+`|[^.`]+/g
const WILDCARD = /^(?=.*\*)[\w*\u2e80-\u9fff]+$/

/** One node of a tree path, whatever it holds. */
export function quoteNode(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``
}

/** A database, table or column of the table model. */
export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** In either model. */
export function literal(value: string): string {
  return `'${value.replaceAll("'", "''")}'`
}

/** The name that a node stands for, as a user or the server spells it. */
export function plainNode(node: string): string {
  return node.startsWith('`') ? node.slice(1, -1).replaceAll('``', '`') : node
}

export function isPath(path: string): boolean {
  const nodes = path.match(NODE)
  return nodes?.[0] === 'root' && nodes.join('.') === path
}

function spelledNodes(path: string): string[] {
  if (isPath(path)) return path.match(NODE)!.slice(1)
  throw new PenstockError(
    'invalid',
    say(`"${path}" is not a path of IoTDB’s tree model.`, `“${path}”不是 IoTDB 树模型的路径。`),
    say(
      'Write it as root.plant.line1, with backquotes around a node that holds a dot.',
      '请写成 root.plant.line1 的形式，含有句点的节点要用反引号括起来。',
    ),
  )
}

/** The plain names of the nodes after `root`. */
export function pathNodes(path: string): string[] {
  return spelledNodes(path).map(plainNode)
}

/** The path to these nodes below `root`, for a statement or a tablet. */
export function pathSql(nodes: readonly string[]): string {
  return ['root', ...nodes.map(quoteNode)].join('.')
}

/** A user's path for a statement. A node with an unquoted `*` stays a wildcard. */
export function patternSql(path: string): string {
  const nodes = spelledNodes(path).map((node) => (WILDCARD.test(node) ? node : quoteNode(plainNode(node))))
  return ['root', ...nodes].join('.')
}

export function hasWildcard(path: string): boolean {
  return spelledNodes(path).some((node) => WILDCARD.test(node))
}

/** With backquotes only where a user could not do without. */
export function readablePath(nodes: readonly string[]): string {
  return nodes.map((node) => (/[.`*]|^root$/.test(node) ? quoteNode(node) : node)).join('.')
}

/** `*` is any part of one node, and `**` is one node or more. */
export function patternTest(pattern: string): (nodes: readonly string[]) => boolean {
  const parts = spelledNodes(pattern).map((node) => {
    if (node === '**') return '.+'
    return WILDCARD.test(node) ? node.replace(/\*+/g, '[^\\0]*') : RegExp.escape(plainNode(node))
  })
  const expression = new RegExp(`^${parts.join('\\0')}$`, 's')
  return (nodes) => expression.test(nodes.join('\0'))
}
