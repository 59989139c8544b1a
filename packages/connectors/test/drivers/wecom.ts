import { wecomStandIn } from '@penstock/testing'
import type { MessageDriver } from '../conformance/driver.ts'
import { isoText } from './http.ts'

const INVALID_KEY = 93_000

/** A line that starts with no field's name goes on with the value before it. */
function fieldsIn(content: string): Record<string, string> {
  return Object.fromEntries(content.split(/\n(?=\w+: )/).map((line) => /^(\w+): (.*)$/s.exec(line)!.slice(1)))
}

export const wecomDriver: MessageDriver = {
  name: 'WeCom',
  options: {},
  spell: (value, type) => (value === null ? 'null' : isoText(value, type)),
  async create() {
    const robot = await wecomStandIn()
    return {
      connection: robot.connection,
      secret: robot.key,
      rows: () => robot.messages.map(({ content }) => fieldsIn(content)),
      turn: (to) => void (robot.fault = () => (to === 'refusing' ? INVALID_KEY : () => {})),
      requests: () => robot.times.length,
      close: robot.close,
    }
  },
}
