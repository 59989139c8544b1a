// One task of a run that another process coordinates.
import {
  PenstockError,
  say,
  toProblem,
  type Localized,
  type Receipt,
  type SinkNode,
  type SourceNode,
  type TaskLine,
  type TaskOutcome,
  type TaskRequest,
} from '@penstock/core'
import pLimit from 'p-limit'
import { Counts } from '../graph/counts.ts'
import { flowOf, type Flow } from '../graph/flow.ts'
import { Flows } from '../graph/flows.ts'
import { flowsInto, sinkParts } from '../graph/sink-parts.ts'
import { SLICE_SECONDS } from '../limits/pace.ts'
import { ReadLimits } from '../limits/read-limits.ts'
import { Endpoints, type Connectors } from '../plan/endpoints.ts'
import { fillJob } from '../plan/fill-job.ts'
import type { SourcePart } from '../plan/sources.ts'
import type { Rejection } from '../run/rejects.ts'
import { runTask } from '../run/task.ts'
import { endsOf, type Note, type Work } from './work.ts'

const REPORT_MILLISECONDS = 500
/** With this much of rejected rows unreported, the task waits for its run to take them. */
const MOST_WAITING_CHARACTERS = 1 << 20

/** Gathers what the run must hear of, and tells it one note at a time. */
class Reporter {
  read = 0
  part: SourcePart | undefined
  readonly notices: Localized[] = []
  private readonly rejections: Rejection[] = []
  private characters = 0
  private owed = 0
  private readonly line: TaskLine
  private readonly inTurn = pLimit(1)

  constructor(line: TaskLine) {
    this.line = line
  }

  async reject(rejection: Rejection): Promise<void> {
    this.rejections.push(rejection)
    this.characters += JSON.stringify(rejection).length
    if (this.characters >= MOST_WAITING_CHARACTERS) await this.tell()
  }

  /** The run holds the allowance. Up to a slice is read on credit, which spares most batches a round trip. */
  async spend(seconds: number): Promise<void> {
    this.owed += seconds
    if (this.owed >= SLICE_SECONDS) await this.tell()
  }

  /** A failure here is met again by the task's next note. */
  tellIfIdle(): void {
    if (this.inTurn.activeCount === 0) this.tell().catch(() => {})
  }

  /** Gives how many of the task's rows the run counts as rejected. */
  tell(finishing?: Receipt): Promise<number> {
    return this.inTurn(() => {
      const [notices, rejections] = [this.notices.splice(0), this.rejections.splice(0)]
      this.characters = 0
      const readings = this.part?.trace?.readings() ?? []
      const note: Note = { notices, rejections, readings, owed: this.owed, finishing }
      this.owed = 0
      return this.line.tell({ read: this.read, text: JSON.stringify(note) })
    })
  }
}

function changedMeanwhile(): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      'Another worker found a connection or the source’s columns changed since the run began.',
      '另一个 Worker 发现数据源配置或源表字段在运行开始后发生了变化。',
    ),
    say('Run the job again.', '请重新运行作业。'),
  )
}

/** A table that no transform touches needs no catalog: the task holds its description. */
async function plainFlow(endpoints: Endpoints, node: SourceNode, { place, task }: Work): Promise<Flow> {
  const { schema, query, filter } = task.read.relation
  const { name } = schema
  return flowOf({ from: await endpoints.source(node, place), name, table: { name, query, filter }, source: schema })
}

async function perform(request: TaskRequest, endpoints: Endpoints, reporter: Reporter): Promise<Receipt> {
  const work = JSON.parse(request.work) as Work
  const { task, derived } = work
  const job = { ...fillJob(request.document, endpoints, work.inputs), now: work.now }
  const nodeOf = (id: string): unknown => job.document.nodes.find((node) => node.id === id)
  const sink = nodeOf(work.sink) as SinkNode
  const flows = new Flows(endpoints, job, { mayBeEmpty: true })
  const flow = derived
    ? (await flowsInto(flows, sink, true)).find(
        ({ name, shard }) => name === derived.name && shard?.value === derived.shard,
      )
    : await plainFlow(endpoints, nodeOf(work.source) as SourceNode, work)
  if (!flow) throw changedMeanwhile()
  const part = (await sinkParts(endpoints, flows, new Map([[sink, [flow]]]), new Counts())).get(sink)![0]!
  if ('code' in part.source) throw PenstockError.from(part.source)
  const into = await endpoints.sink(sink)
  if (endsOf(part, into) !== work.ends) throw changedMeanwhile()
  reporter.part = part

  return runTask(task, {
    source: part.from.source,
    target: () => into.source!,
    sink: into.sink,
    signal: endpoints.signal,
    onRead: (rows) => (reporter.read += rows),
    reject: (rejection) => reporter.reject(rejection).then(() => true),
    beforeFinish: async (receipt) => ({ ...receipt, rejected: await reporter.tell(receipt) }),
  })
}

/** Never fails: what went wrong is in the outcome. */
export async function runPoolTask(request: TaskRequest, line: TaskLine, connectors: Connectors): Promise<TaskOutcome> {
  const reporter = new Reporter(line)
  const reach = {
    signal: line.signal,
    fileAccess: request.fileAccess,
    shared: line.shared,
    notice: (message: Localized) => reporter.notices.push(message),
  }
  const limits = new ReadLimits(reach, request.document.settings.rateLimit, (seconds) => reporter.spend(seconds))
  const endpoints = new Endpoints(connectors, request.connections, reach, limits)
  const timer = setInterval(() => reporter.tellIfIdle(), REPORT_MILLISECONDS)
  try {
    return { receipt: await perform(request, endpoints, reporter) }
  } catch (error) {
    return { error: toProblem(error) }
  } finally {
    clearInterval(timer)
    // A sink may have something to say as it finishes.
    if (reporter.notices.length > 0) await reporter.tell().catch(() => {})
    await endpoints.close()
  }
}
