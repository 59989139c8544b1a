/** `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is free. */
export function freeId(wanted: string, taken: readonly { readonly id: string }[]): string {
  const ids = new Set(taken.map(({ id }) => id))
  const stem = wanted.replace(/-\d+$/, '').slice(0, 240)
  let id = wanted
  for (let number = 2; ids.has(id); number++) id = `${stem}-${number}`
  return id
}
