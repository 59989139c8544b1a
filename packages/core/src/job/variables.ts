// A job file's or a URL's `${NAME}`, which is filled in before the job is read.
import { PenstockError } from '../errors.ts'
import { say } from '../localized.ts'

export type Variables = Readonly<Record<string, string | undefined>>

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g

export function hasVariable(variables: Variables, name: string): boolean {
  return Object.hasOwn(variables, name) && variables[name] !== undefined
}

function valueOf(name: string, variables: Variables): string {
  if (hasVariable(variables, name)) return variables[name]!
  throw new PenstockError(
    'invalid',
    say(`\${${name}} has no value.`, `\${${name}} 没有值。`),
    say(`Set it in the environment, or with -i ${name}=VALUE.`, `请通过环境变量或 -i ${name}=VALUE 设置。`),
  )
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].flatMap(([, escaped, name]) => (escaped ? [] : name!))
}

/** Text that `fillVariables` turns back into `text`. */
export function escapeVariables(text: string): string {
  return text.replace(VARIABLE, (found) => `$${found}`)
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
    escaped || parameters.includes(name) ? whole : escapeVariables(valueOf(name, variables)),
  )
}
