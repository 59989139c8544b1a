import { usageError } from './usage-error.ts'

export type Variables = Readonly<Record<string, string | undefined>>

/** Fills in each `${NAME}`, passing its value through `encode`. `$${` is a literal `${`. */
export function fillVariables(text: string, variables: Variables, encode: (value: string) => string = String): string {
  return text.replace(/\$(\$?)\{([A-Za-z_]\w*)\}/g, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1)
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined
    if (value === undefined)
      throw usageError(`\${${name}} has no value. Set it in the environment, or for a job file with -i ${name}=VALUE.`)
    return encode(value)
  })
}
