// What a process needs to start a studio. The API is in `./server`, and the consumers are in `./worker`.
export { withSession } from './database/database.ts'
export { reasonOf } from './log.ts'
export { prepareServers } from './prepare.ts'
export { refreshSampleConnections } from './sample/sample-connections.ts'
export { checkKey, forgetSecretsOfLostKey } from './secrets/key-check.ts'
export { DEFAULT_GROUP, readSettings, type Environment, type Settings } from './settings.ts'
export { openStudio, type Studio } from './studio.ts'
export { issueSetupToken } from './users/setup.ts'
