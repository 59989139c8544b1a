/** For a `NumberInput` of a count. */
export const WHOLE_NUMBER = { allowDecimal: false, allowNegative: false, clampBehavior: 'strict' } as const
