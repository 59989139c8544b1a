/** A text around the part that the other does not share. */
export interface Parts {
  readonly start: string
  readonly own: string
  readonly end: string
}

const MOST_AROUND = 300
const MOST_OWN = 5_000

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}_]+|./gsu) ?? []
}

/** Long texts are cut down to what lies near their difference. */
export function wordDifference(before: string, after: string): [Parts, Parts] {
  const [old, now] = [wordsOf(before), wordsOf(after)]
  const most = Math.min(old.length, now.length)
  let first = 0
  while (first < most && old[first] === now[first]) first++
  let last = 0
  while (last < most - first && old.at(-1 - last) === now.at(-1 - last)) last++
  const cut = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length)}…` : text)
  const partsOf = (words: readonly string[]): Parts => {
    const start = words.slice(0, first).join('')
    return {
      start: start.length > MOST_AROUND ? `…${start.slice(-MOST_AROUND)}` : start,
      own: cut(words.slice(first, words.length - last).join(''), MOST_OWN),
      end: cut(words.slice(words.length - last).join(''), MOST_AROUND),
    }
  }
  return [partsOf(old), partsOf(now)]
}
