/** The end of the rows from `start` whose sizes add up to at most `most`. There is always one. */
export function endOfPiece(sizes: Float64Array, start: number, most: number): number {
  let end = start + 1
  for (let sum = sizes[start]!; end < sizes.length && sum + sizes[end]! <= most; end++) sum += sizes[end]!
  return end
}
