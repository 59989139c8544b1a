// HiveServer2 has no call that lists partitions with their locations, but the plan of a query over them shows each.

/** A partition in the output of EXPLAIN EXTENDED. */
export interface ExplainedPartition {
  /** As `valuesText` gives them. */
  readonly values: string
  readonly own: ReadonlyMap<string, string>
  readonly table: ReadonlyMap<string, string>
}

/** Plans show values unescaped, so one with a line break matches nothing here, and is asked about on its own. */
export function valuesText(keys: readonly string[], values: readonly string[]): string {
  return keys
    .map((key, i) => `${key} ${values[i]}`)
    .sort()
    .join('\n')
}

/** The lines that are indented under the one at `head`, without their indent. */
function linesUnder(lines: readonly string[], head: number): string[] {
  const indent = ' '.repeat(lines[head]!.search(/\S/) + 2)
  const under: string[] = []
  // Other lines are what follows a line break in a value, or else end the section.
  for (let at = head + 1; at < lines.length && !/^ +(?:properties|serde):/.test(lines[at]!); at++) {
    under.push(lines[at]!.startsWith(indent) ? lines[at]!.slice(indent.length) : '')
  }
  return under
}

function parseBlock(lines: readonly string[]): ExplainedPartition | undefined {
  const heads = (label: string): number[] => lines.flatMap((line, at) => (line.trim() === label ? [at] : []))
  const [[values, ...others], sections] = [heads('partition values:'), heads('properties:')]
  if (values === undefined || others.length > 0 || sections.length < 2) return undefined
  const [own, table] = sections.map((head) => {
    const pairs = linesUnder(lines, head).map(
      (line) => [line.split(' ', 1)[0]!, line.slice(line.indexOf(' ') + 1)] as const,
    )
    return new Map(pairs)
  })
  return { values: linesUnder(lines, values).sort().join('\n'), own: own!, table: table! }
}

/** A plan has some 80 lines for each partition, so they are not all kept. */
export async function* explainedPartitions(
  lines: AsyncIterable<readonly string[]>,
): AsyncGenerator<ExplainedPartition> {
  let block: string[] = []
  for await (const some of lines) {
    for (const line of some) {
      if (!/^ +(?:Partition|Processor Tree:|Truncated Path -> Alias:)$/.test(line)) {
        block.push(line)
        continue
      }
      const partition = parseBlock(block)
      if (partition) yield partition
      block = []
    }
  }
}
