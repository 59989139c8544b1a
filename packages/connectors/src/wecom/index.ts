import { messageSink, parseOrThrow, PenstockError, rowTexts, say } from '@penstock/core'
import type { Mailing, Messenger, OpenEndpoint } from '@penstock/core'
import { Composer, contentsOf, type Draft } from './browser/compose.ts'
import { connectionOptions } from './options.ts'
import { Robot } from './robot.ts'

const none = async (): Promise<never[]> => []
const unlessEmpty = (list: readonly string[] | undefined): typeof list => (list?.length ? list : undefined)

function cannotBeRead(): never {
  throw new PenstockError('invalid', say('WeCom cannot be read.', '企业微信不能作为来源。'))
}

function messenger(robot: Robot, mailing: Mailing): Messenger {
  const composer = new Composer(mailing)
  const { mentionedList, mentionedMobileList, multiTableSinkReplica } = composer.options
  const mentions = {
    mentioned_list: unlessEmpty(mentionedList),
    mentioned_mobile_list: unlessEmpty(mentionedMobileList),
  }
  const send = async (draft: Draft): Promise<void> => {
    // Members are called once for a row, however many messages it takes.
    for (const [i, content] of contentsOf(draft).entries()) await robot.post({ content, ...(i === 0 && mentions) })
  }
  return {
    writers: multiTableSinkReplica,
    pack: (batch) => composer.drafts(rowTexts(batch)).map((draft) => ({ rows: draft.rows, send: () => send(draft) })),
  }
}

export const openEndpoint: OpenEndpoint = (options, _namespace, context) => {
  const robot = new Robot(parseOrThrow(connectionOptions, options), context)
  return {
    address: `WeCom robot ${robot.id}`,
    label: 'wecom',
    catalog: {
      probe: () => robot.probe(),
      listNamespaces: none,
      listTables: none,
      describeTables: none,
      describeQuery: cannotBeRead,
    },
    sink: messageSink('wecom', (mailing) => messenger(robot, mailing)),
    close: async () => robot.close(),
  }
}
