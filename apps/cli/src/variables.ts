import { usageError } from './usage-error.ts'

export type Variables = Readonly<Record<string, string | undefined>>

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g

function valueOf(name: string, variables: Variables): string {
  const value = Object.hasOwn(variables, name) ? variables[name] : undefined
  if (value === undefined)
    throw usageError(`\${${name}} has no value. Set it in the environment, or with -i ${name}=VALUE.`)
  return value
}

/** Fills in each `${NAME}`, passing its value through `encode`. `$${` is a literal `${`. */
export function fillVariables(text: string, variables: Variables, encode: (value: string) => string = String): string {
  return text.replace(VARIABLE, (whole, escaped: string, name: string) =>
    escaped ? whole.slice(1) : encode(valueOf(name, variables)),
  )
}

/** For text that the engine goes on to fill with the job's parameters: those, and escapes, are left to it. */
export function fillAllBut(parameters: readonly string[], text: string, variables: Variables): string {
  return text.replace(VARIABLE, (whole, escaped: string, name: string) =>
    escaped || parameters.includes(name) ? whole : valueOf(name, variables).replace(VARIABLE, (found) => `$${found}`),
  )
}
