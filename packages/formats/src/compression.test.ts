import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { compress, decompress } from './compression.ts'

describe.each(['deflate', 'gzip', 'zstd', 'brotli', 'snappy', 'lz4', 'lz4-frame'] as const)('%s', (codec) => {
  it('gives back what it was given, with or without room to spare', async () => {
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ max: 3, size: 'large' }), fc.nat(2), async (bytes, spare) => {
        expect(await decompress(codec, await compress(codec, bytes), bytes.length + spare * 1000)).toEqual(bytes)
      }),
      { numRuns: 20 },
    )
  })

  it('refuses a block that holds more than the limit, or is cut short', async () => {
    const packed = await compress(codec, new Uint8Array(100_000))
    await expect(decompress(codec, packed, 99_999)).rejects.toThrow(Error)
    await expect(decompress(codec, packed.subarray(0, 9), 100_000)).rejects.toThrow(Error)
  })
})
