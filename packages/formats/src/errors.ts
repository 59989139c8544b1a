import { PenstockError, say, type Localized } from '@penstock/core'
import type { InputFile } from './format.ts'

const COPY_AGAIN = say(
  'Check that it is whole and has this format, or copy it again.',
  '请确认文件完整且格式正确，或重新复制该文件。',
)

/** `what` goes on from the file's name, as in "orders.csv: line 7 has an open quote." */
export function badFile({ name }: Pick<InputFile, 'name'>, what: Localized, remedy = COPY_AGAIN): PenstockError {
  return new PenstockError('bad-file', say(`${name}: ${what.en}`, `${name}：${what.zh}`), remedy)
}
