// Thrift's binary protocol: https://github.com/apache/thrift/blob/master/doc/specs/thrift-binary-protocol.md

export const TYPE = {
  stop: 0,
  bool: 2,
  byte: 3,
  double: 4,
  i16: 6,
  i32: 8,
  i64: 10,
  binary: 11,
  struct: 12,
  map: 13,
  set: 14,
  list: 15,
} as const

export type TypeName = Exclude<keyof typeof TYPE, 'stop'>

/** The upper half of a message's first word. The lower half is its kind. */
export const VERSION = 0x8001
export const MESSAGE = { call: 1, reply: 2, exception: 3 } as const

/** The peer sent what is not Thrift, or not what the call returns. Its connection is of no further use. */
export class ProtocolError extends Error {}

/** The server could not make the call, as when it has no such method. */
export class ApplicationError extends Error {}
