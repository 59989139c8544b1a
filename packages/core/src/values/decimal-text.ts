/** `units` times ten to the `exponent`, with no trailing zero in `units`, so equal numbers have equal parts. */
export interface ExactNumber {
  readonly units: bigint
  readonly exponent: number
}

/** Beyond the widest number that any supported database holds. */
const MAX_EXPONENT = 200_000

export function parseNumber(text: string): ExactNumber | undefined {
  const match = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text.trim())
  if (!match) return undefined
  const [, sign, whole = '', fraction = '', power = '0'] = match
  const digits = whole + fraction
  if (digits === '' || digits.length > MAX_EXPONENT || Math.abs(Number(power)) > MAX_EXPONENT) return undefined
  let end = digits.length
  while (digits[end - 1] === '0') end--
  if (end === 0) return { units: 0n, exponent: 0 }
  return {
    units: BigInt(sign + digits.slice(0, end)),
    exponent: Number(power) - fraction.length + digits.length - end,
  }
}

export function sameNumber(a: ExactNumber | undefined, b: ExactNumber | undefined): boolean {
  return a !== undefined && a.units === b?.units && a.exponent === b.exponent
}

/** The number as a count of tenths, hundredths and so on, with halves rounded away from zero. */
export function unscaled({ units, exponent }: ExactNumber, scale: number): bigint {
  const shift = exponent + scale
  if (shift >= 0) return units * 10n ** BigInt(shift)
  const divisor = 10n ** BigInt(-shift)
  return (units + (units < 0n ? -divisor : divisor) / 2n) / divisor
}

export function decimalText(units: bigint, scale: number): string {
  if (scale <= 0) return String(units * 10n ** BigInt(-scale))
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0')
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}
