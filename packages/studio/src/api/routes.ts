import { PenstockError, say } from '@penstock/core'
import { Refusal } from '../refusal.ts'
import { API_ROOT, operations, type Operation, type OperationName } from './contract.ts'

export interface Route {
  readonly name: OperationName
  readonly operation: Operation
  readonly params: Readonly<Record<string, string>>
}

const patterns = Object.entries<Operation>(operations).map(([name, operation]) => ({
  name: name as OperationName,
  operation,
  // Ids and numbers need no escapes, so a path that has any matches nothing.
  pattern: new RegExp(`^${API_ROOT}${operation.path.replace(/{(\w+)}/g, '(?<$1>[\\w-]+)')}$`),
}))

export function findRoute(method: string, path: string): Route {
  const atPath = patterns.filter(({ pattern }) => pattern.test(path))
  const route = atPath.find(({ operation }) => operation.method === method)
  if (route) return { name: route.name, operation: route.operation, params: { ...route.pattern.exec(path)?.groups } }

  if (atPath.length === 0) {
    throw new PenstockError(
      'not-found',
      say('The API has no such path.', 'API 中没有该路径。'),
      say(`See ${API_ROOT}/openapi.json.`, `请参阅 ${API_ROOT}/openapi.json。`),
    )
  }
  const allowed = atPath.map(({ operation }) => operation.method).join(', ')
  throw new Refusal(405, {
    code: 'invalid',
    message: say(`This path does not take ${method}.`, `该路径不支持 ${method}。`),
    remedy: say(`Use ${allowed}.`, `请使用 ${allowed}。`),
  })
}
