// Settings that belong to a connector go when a node moves to one that has no form for them.
import type { Manifest, SinkNode, SourceNode } from '@penstock/core'
import { hasSettings } from '../route/route-edits.ts'
import { keptOptions } from '../table-options/table-options.ts'

export function sourceFittedTo(node: SourceNode, { source }: Manifest): SourceNode {
  return {
    ...node,
    options: keptOptions(node.options, source),
    onlyNewFiles: source?.newFiles ? node.onlyNewFiles : undefined,
    tables: node.tables.map((table) => ({ ...table, options: keptOptions(table.options, source) })),
  }
}

export function sinkFittedTo(node: SinkNode, { sink }: Manifest): SinkNode {
  const fitted = <Part extends Pick<SinkNode, 'options' | 'partitions'>>(part: Part): Part => ({
    ...part,
    options: keptOptions(part.options, sink),
    partitions: sink?.partitions ? part.partitions : undefined,
  })
  return {
    ...fitted(node),
    firstRun: sink?.messages ? node.firstRun : undefined,
    overwrite: sink?.partitions ? node.overwrite : undefined,
    tables: node.tables.map(fitted).filter(hasSettings),
  }
}
