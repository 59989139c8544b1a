// The part of JSONPath that picks values by place: `$.data.items[*]`, `rows[-1].id`, `$['a.b']`.

/** Each item of a list, or each value of an object. */
export const EVERY_ITEM = null

/** Keys, and places in lists. A place below 0 counts from the end. */
export type JsonPath = readonly (string | number | typeof EVERY_ITEM)[]

const STEP = /\.?\[(?:(-?\d{1,9})|\*|'([^']*)'|"([^"]*)")\]|\.([^.[\]]+)/y

/** Undefined for text that is no such path. The leading `$.` may be left out. */
export function parseJsonPath(given: string): JsonPath | undefined {
  if (given === '.') return []
  const text = /^\$(?:$|[.[])/.test(given) ? given.slice(1) : `.${given}`
  const path: JsonPath[number][] = []
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const match = STEP.exec(text)
    if (!match) return undefined
    const [, place, single, double, bare] = match
    path.push(place ? Number(place) : (single ?? double ?? (bare === '*' ? EVERY_ITEM : bare) ?? EVERY_ITEM))
  }
  return path
}

export function jsonPathText(path: JsonPath): string {
  const spell = (step: JsonPath[number]): string => {
    if (typeof step !== 'string') return `[${step ?? '*'}]`
    return /^[^.[\]*]+$/.test(step) ? `.${step}` : `['${step}']`
  }
  return `$${path.map(spell).join('')}`
}
