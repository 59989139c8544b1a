import * as z from 'zod'
import { API_ROOT, operationGroups, type Operation } from './contract.ts'
import { errorReply } from './contract/operation.ts'

function schemaOf(type: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
  const schema = z.toJSONSchema(type, { io, unrepresentable: 'any' })
  delete schema.$schema
  return schema
}

function parameters(where: 'path' | 'query', type?: z.ZodObject): object[] {
  const { properties = {}, required = [] } = type ? schemaOf(type, 'input') : {}
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: where,
    required: required.includes(name),
    schema,
  }))
}

function json(schema: object): object {
  return { content: { 'application/json': { schema } } }
}

function describe(operationId: string, tag: string, operation: Operation): object {
  return {
    operationId,
    tags: [tag],
    summary: operation.summary,
    ...(operation.public && { security: [] }),
    parameters: [...parameters('path', operation.params), ...parameters('query', operation.query)],
    ...(operation.body && { requestBody: { required: true, ...json(schemaOf(operation.body, 'input')) } }),
    ...(operation.upload && { requestBody: { required: true, content: { 'application/octet-stream': {} } } }),
    responses: {
      200: { description: 'Done', ...json(schemaOf(operation.response, 'output')) },
      default: { $ref: '#/components/responses/Error' },
    },
  }
}

export function openApiDocument(cookieName: string): object {
  const paths: Record<string, Record<string, object>> = {}
  for (const [tag, group] of Object.entries(operationGroups)) {
    for (const [name, operation] of Object.entries<Operation>(group)) {
      paths[operation.path] = {
        ...paths[operation.path],
        [operation.method.toLowerCase()]: describe(name, tag, operation),
      }
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Penstock', version: '1' },
    servers: [{ url: API_ROOT }],
    security: [{ session: [] }],
    paths,
    components: {
      securitySchemes: { session: { type: 'apiKey', in: 'cookie', name: cookieName } },
      responses: { Error: { description: 'Refused or failed', ...json(schemaOf(errorReply, 'output')) } },
    },
  }
}
