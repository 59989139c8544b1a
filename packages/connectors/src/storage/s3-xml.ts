import { XMLBuilder, XMLParser } from 'fast-xml-parser'
import * as z from 'zod'

// A key such as `007` or ` a ` stays as it is. The last option is what decodes numeric references.
const parser = new XMLParser({ parseTagValue: false, trimValues: false, ignoreDeclaration: true, htmlEntities: true })
const builder = new XMLBuilder()

export function toXml(document: object): Uint8Array[] {
  return [Buffer.from(builder.build(document))]
}

/** Undefined for what is not XML. A long operation sends white space before its answer. */
export function fromXml(text: string): unknown {
  if (text.includes('<!DOCTYPE')) return undefined
  try {
    return parser.parse(text.trim())
  } catch {
    return undefined
  }
}

/** An element that may come any number of times. */
function repeated<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(z.object(shape)))
}

/** An element that may be empty, which makes it text. */
function element<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (typeof value === 'string' ? {} : value), z.object(shape))
}

const text = z.string()
const failure = { Code: text, Message: text.optional(), Region: text.optional() }

export const errorReply = z.object({ Error: z.object(failure) })
export const bucketList = z.object({
  ListAllMyBucketsResult: element({ Buckets: element({ Bucket: repeated({ Name: text }) }) }),
})
export const objectList = z.object({
  ListBucketResult: element({
    IsTruncated: text.optional(),
    NextContinuationToken: text.optional(),
    EncodingType: text.optional(),
    Contents: repeated({ Key: text, Size: z.coerce.number(), ETag: text.default(''), LastModified: text }),
    CommonPrefixes: repeated({ Prefix: text }),
  }),
})
export const uploadList = z.object({
  ListMultipartUploadsResult: element({
    IsTruncated: text.optional(),
    Upload: repeated({ Key: text, UploadId: text }),
  }),
})
export const deletion = z.object({ DeleteResult: element({ Error: repeated({ ...failure, Key: text }) }) })
export const uploadBegun = z.object({ InitiateMultipartUploadResult: z.object({ UploadId: text }) })
export const uploadCompleted = z.object({ CompleteMultipartUploadResult: element({}) })
export const objectCopied = z.object({ CopyObjectResult: element({}) })
export const partCopied = z.object({ CopyPartResult: z.object({ ETag: text }) })
