import { Parameters, toProblem, type Manifest, type Parameter, type Problem, type RunInputs } from '@penstock/core'
import { createContext, use } from 'react'

export type SqlRules = NonNullable<Manifest['sql']>
export type Filled = { readonly text: string; readonly problem?: never } | { readonly problem: Problem }

/** A job's parameters as one run would have them. Unlike core's, they never throw, since a draft may be at fault. */
export class JobParameters {
  readonly declared: readonly Parameter[]
  readonly timeZone: string
  readonly inputs: RunInputs
  /** Why they have no values. */
  readonly problem?: Problem
  readonly #parameters?: Parameters

  constructor(declared: readonly Parameter[] | undefined, timeZone: string, inputs: RunInputs) {
    this.declared = declared ?? []
    this.timeZone = timeZone
    this.inputs = inputs
    try {
      this.#parameters = new Parameters({ parameters: [...this.declared], settings: { timeZone } }, inputs)
    } catch (error) {
      this.problem = toProblem(error)
    }
  }

  /** What the parameter at `index` may use. */
  before(index: number): JobParameters {
    return new JobParameters(this.declared.slice(0, index), this.timeZone, this.inputs)
  }

  /** With `rules`, the text is SQL. */
  preview(text: string, rules?: SqlRules): Filled {
    if (!this.#parameters) return { problem: this.problem! }
    try {
      return { text: rules ? this.#parameters.fillSql(text, rules) : this.#parameters.fill(text) }
    } catch (error) {
      return { problem: toProblem(error) }
    }
  }

  /** What cannot be filled stays as it is; its input says why. */
  fillAll<Value>(value: Value, rules?: SqlRules): Value {
    try {
      return this.#parameters?.fillAll(value, rules) ?? value
    } catch {
      return value
    }
  }
}

/** Absent outside a job, where `${…}` is plain text. */
export const JobParametersContext = createContext<JobParameters | undefined>(undefined)

export function useJobParameters(): JobParameters | undefined {
  return use(JobParametersContext)
}

export function useFilled<Value>(value: Value, rules?: SqlRules): Value {
  return useJobParameters()?.fillAll(value, rules) ?? value
}
