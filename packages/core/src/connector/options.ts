import * as z from 'zod'
import type { Localized } from '../localized.ts'

export interface OptionHints {
  readonly label: Localized
  readonly help?: Localized
  /** Encrypted at rest, and never shown again. */
  readonly secret?: boolean
  /** Says where secrets are sent, so changing it calls for entering them again. */
  readonly address?: boolean
  readonly multiline?: boolean
  /** Folded away in the form. */
  readonly advanced?: boolean
  /** It applies only to these formats. */
  readonly formats?: readonly string[]
  /** A label for each value of an enum. */
  readonly choices?: Readonly<Record<string, Localized>>
  /** The form offers what reaches the node: its columns, those of its right side, its tables; or type names. */
  readonly picks?: 'column' | 'right-column' | 'table' | 'type'
  /** It is DuckDB SQL over what reaches the node. */
  readonly sql?: 'expression' | 'query'
  /** For `rows`: how many fields stand in each row's line. The rest are folded away under it. */
  readonly inline?: number
  /** It holds rows of values, under the columns that this other option names. */
  readonly rowsOf?: string
  /** It applies only while another option has one of these values. */
  readonly when?: { readonly option: string; readonly is: readonly string[] }
  /** For a record: the user chooses its names. */
  readonly pairs?: boolean
  /** For `rows` and `pairs`: the label of the button that adds one. */
  readonly adds?: Localized
  /** Its input offers the job's parameters. */
  readonly fillable?: boolean
  /** Shown in an empty input. */
  readonly example?: string
}

export interface OptionField extends OptionHints {
  readonly name: string
  readonly input: 'text' | 'number' | 'boolean' | 'choice' | 'record' | 'list' | 'rows'
  /** For `rows`, a list of objects: the options of each. */
  readonly fields?: readonly OptionField[]
  readonly required: boolean
  readonly defaultValue?: unknown
}

const hintsBySchema = new WeakMap<z.ZodType, OptionHints>()

export function option<Schema extends z.ZodType>(schema: Schema, hints: OptionHints): Schema {
  const own = schema.clone() // One schema may serve several options.
  hintsBySchema.set(own, hints)
  return own
}

function inputOf(schema: z.core.$ZodType): Pick<OptionField, 'input' | 'fields'> {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return inputOf(schema.unwrap())
  if (schema instanceof z.ZodEnum) return { input: 'choice' }
  if (schema instanceof z.ZodArray) {
    const { element } = schema
    return element instanceof z.ZodObject
      ? { input: 'rows', fields: optionFields({ options: element }) }
      : { input: 'list' }
  }
  if (schema instanceof z.ZodRecord) return { input: 'record' }
  if (schema instanceof z.ZodNumber) return { input: 'number' }
  return { input: schema instanceof z.ZodBoolean ? 'boolean' : 'text' }
}

/** The options of a manifest, or of its source or sink, in form order. */
export function optionFields({ options }: { readonly options?: z.ZodObject }): OptionField[] {
  return Object.entries<z.ZodType>(options?.shape ?? {}).map(([name, schema]) => {
    const hints = hintsBySchema.get(schema)
    if (!hints) throw new Error(`Option ${name} is not wrapped in option()`)
    const whenAbsent = schema.safeParse(undefined)
    return { ...hints, name, ...inputOf(schema), required: !whenAbsent.success, defaultValue: whenAbsent.data }
  })
}
