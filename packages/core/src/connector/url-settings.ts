// The query parameters of a URL that are options of its tables: `orders.csv?encoding=gbk&type.code=text`.
import { PenstockError } from '../errors.ts'
import { say } from '../localized.ts'
import type { Manifest, TableOptions } from './manifest.ts'
import { optionFields, type OptionField } from './options.ts'

const TYPE_PREFIX = 'type.'

const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, '')

function fieldFor(side: Manifest['source' | 'sink'], key: string): OptionField | undefined {
  const wanted = key.startsWith(TYPE_PREFIX) ? 'types' : plain(key)
  return optionFields(side ?? {}).find(({ name }) => plain(name) === wanted)
}

export function isTableSetting({ source, sink }: Manifest, key: string): boolean {
  return Boolean(fieldFor(source, key) ?? fieldFor(sink, key))
}

function valueOf({ input, choices = {} }: OptionField, text: string): unknown {
  if (input === 'number') return text.trim() === '' ? text : Number(text)
  if (input === 'list') return text.split(',').map((item) => item.trim())
  if (input === 'boolean') return /^(?:true|yes|1)$/i.test(text) || (/^(?:false|no|0)$/i.test(text) ? false : text)
  if (input !== 'choice') return text
  return Object.keys(choices).find((choice) => choice.toLowerCase() === text.toLowerCase()) ?? text.toLowerCase()
}

/** Undefined where there are none. */
export function optionsFrom(
  settings: Readonly<Record<string, string>>,
  manifest: Manifest,
  side: 'source' | 'sink',
): TableOptions | undefined {
  const options: Record<string, unknown> = {}
  for (const [key, text] of Object.entries(settings)) {
    const field = fieldFor(manifest[side], key)
    if (!field) {
      const use = side === 'source' ? say('reading', '读取') : say('writing', '写入')
      throw new PenstockError(
        'invalid',
        say(`"${key}" does not apply to ${use.en}. Remove it.`, `“${key}”不适用于${use.zh}，请删除。`),
      )
    }
    options[field.name] = key.startsWith(TYPE_PREFIX)
      ? { ...(options[field.name] as object), [key.slice(TYPE_PREFIX.length)]: text }
      : valueOf(field, text)
  }
  return Object.keys(options).length > 0 ? options : undefined
}
