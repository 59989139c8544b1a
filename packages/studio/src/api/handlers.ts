import type { Connection, JobDocument } from '@penstock/core'
import { getBackfill, listBackfills, startBackfill, stopBackfill } from '../backfills/backfills.ts'
import { planBackfill } from '../backfills/plan.ts'
import { createAlertChannel, deleteAlertChannel, listAlertChannels, updateAlertChannel } from '../alerts/channels.ts'
import { listAlertDeliveries, resendAlert, testAlertChannel } from '../alerts/deliveries.ts'
import { createAlertRule, deleteAlertRule, listAlertRules, updateAlertRule } from '../alerts/rules.ts'
import {
  createConnection,
  deleteConnection,
  getConnection,
  listConnections,
  loadConnection,
  loadConnectionsOf,
  loadDraftConnections,
  loadEditedConnection,
  updateConnection,
} from '../connections/connections.ts'
import { askWorker } from '../connections/inspections.ts'
import { listRunTasks } from '../pool/task-rows.ts'
import { deleteFile, downloadFile, listFiles } from '../files/files.ts'
import { uploadFile } from '../files/upload.ts'
import { exportJob } from '../job-files/export.ts'
import { importJob, planImport } from '../job-files/import.ts'
import { getDraft, listDrafts, saveDraft, switchToDraft } from '../jobs/drafts.ts'
import { getJob } from '../jobs/jobs.ts'
import { getVersion, listVersions, submitVersion, switchToVersion } from '../jobs/versions.ts'
import { startRun, stopRun } from '../runs/control.ts'
import { getOverview } from '../runs/overview.ts'
import { getRunDocument, getRunProgress, listRunLogs } from '../runs/read.ts'
import { downloadRejectedRows, listRejectedRows } from '../runs/rejected-rows.ts'
import { rerun } from '../runs/rerun.ts'
import { listRunGroups, listRuns } from '../runs/search.ts'
import { getRunTimeline } from '../runs/timeline.ts'
import { createSampleData } from '../sample/sample-data.ts'
import { deleteSchedule, runNow, saveSchedule, switchSchedule } from '../schedules/edit.ts'
import { getSchedule, listSchedules } from '../schedules/read.ts'
import type { Studio } from '../studio.ts'
import { createJob, createNode, deleteNode, duplicateNode, getTree, updateNode } from '../tree/tree.ts'
import { getSettings, updateSettings } from '../upkeep/settings.ts'
import type { Cookies, Sessions } from '../users/sessions.ts'
import { needsSetup } from '../users/setup.ts'
import { drainWorker, listWorkers } from '../worker/registry.ts'
import type { OperationName, operations, Output, Parsed, User } from './contract.ts'
import { originOf } from './request.ts'

interface Call<Name extends OperationName> {
  readonly user: (typeof operations)[Name] extends { public: true } ? User | null : User
  readonly cookies: Cookies
  readonly request: Request
  readonly params: Parsed<Name, 'params'>
  readonly query: Parsed<Name, 'query'>
  readonly body: Parsed<Name, 'body'>
}

export type Handlers = { readonly [Name in OperationName]: (call: Call<Name>) => Promise<Output<Name>> }

async function done(work: Promise<void>): Promise<{ ok: true }> {
  await work
  return { ok: true }
}

/** Joins each operation of the contract to its service. */
export function createHandlers(studio: Studio, sessions: Sessions): Handlers {
  const { db } = studio
  const ofDraft = async <Body extends { document: JobDocument; node?: string }>(
    body: Body,
  ): Promise<Body & { connections: Record<string, Connection> }> => ({
    ...body,
    connections: await loadDraftConnections(studio, body),
  })
  return {
    getSession: async ({ user }) => ({ user, needsSetup: user === null && (await needsSetup(db)) }),
    setUp: ({ cookies, body }) => sessions.setUp(cookies, body),
    signIn: ({ cookies, body }) => sessions.signIn(cookies, body),
    signOut: ({ cookies }) => done(sessions.signOut(cookies)),
    changePassword: ({ cookies, body }) => done(sessions.changePassword(cookies, body)),

    listConnections: () => listConnections(studio),
    createConnection: ({ body }) => createConnection(studio, body),
    getConnection: ({ params }) => getConnection(db, params.id),
    updateConnection: ({ params, body }) => updateConnection(studio, params.id, body),
    deleteConnection: ({ params }) => done(deleteConnection(studio, params.id)),
    testConnection: async ({ params }) =>
      askWorker(studio, 'test', { connection: await loadConnection(studio, params.id) }),
    testConnectionOptions: async ({ body }) =>
      askWorker(studio, 'test', { connection: await loadEditedConnection(studio, body) }),
    listNamespaces: async ({ params, query: { level, ...namespace } }) =>
      askWorker(studio, 'namespaces', { connection: await loadConnection(studio, params.id), namespace, level }),
    listTables: async ({ params, query: { side, format, sheet, ...namespace } }) =>
      askWorker(studio, 'tables', {
        connection: await loadConnection(studio, params.id),
        namespace,
        side,
        options: { format, sheet },
      }),
    describeTable: async ({ params, body: { table, ...namespace } }) =>
      askWorker(studio, 'describe', { connection: await loadConnection(studio, params.id), namespace, table }),
    previewTable: async ({ params, request, body: { table, limit, ...namespace } }) => {
      const connection = await loadConnection(studio, params.id)
      return askWorker(studio, 'preview', { connection, namespace, table, limit }, request.signal)
    },
    mapTable: async ({ body }) =>
      askWorker(studio, 'mapping', { ...body, connections: await loadConnectionsOf(studio, body.document) }),
    listCursorChoices: async ({ body }) =>
      askWorker(studio, 'cursorChoices', { ...body, connections: await loadConnectionsOf(studio, body.document) }),
    describeGraph: async ({ body, request }) => askWorker(studio, 'shapes', await ofDraft(body), request.signal),
    previewNode: async ({ body, request }) => askWorker(studio, 'nodePreview', await ofDraft(body), request.signal),
    listCursors: async ({ body: { document, jobId: jobKey } }) =>
      askWorker(studio, 'cursors', { document, jobKey, connections: await loadConnectionsOf(studio, document) }),
    sendTestMessage: async ({ params, body: sample }) =>
      askWorker(studio, 'sendSample', { connection: await loadConnection(studio, params.id), sample }),

    listFiles: ({ params, query }) => listFiles(studio, params.id, query),
    uploadFile: ({ params, query, request }) => uploadFile(studio, params.id, query, request),
    downloadFile: ({ params, query }) => downloadFile(studio, params.id, query),
    deleteFile: ({ params, query }) => done(deleteFile(studio, params.id, query)),

    getTree: () => getTree(studio),
    createFolder: ({ user, body }) => createNode(studio, user, body),
    createJob: ({ user, body }) => createJob(studio, user, body),
    updateNode: ({ params, body }) => updateNode(studio, params.id, body),
    duplicateNode: ({ user, params, body }) => duplicateNode(studio, user, params.id, body.name),
    deleteNode: ({ params }) => done(deleteNode(studio, params.id)),

    getJob: ({ params }) => getJob(db, params.id),
    saveDraft: ({ user, params, body }) => saveDraft(studio, user, params.id, body),
    listDrafts: ({ params }) => listDrafts(studio, params.id),
    getDraft: ({ params }) => getDraft(studio, params.id, params.number),
    switchToDraft: ({ params, body }) => switchToDraft(studio, params.id, params.number, body.baseRevision),
    submitVersion: ({ user, params, body }) => submitVersion(studio, user, params.id, body),
    listVersions: ({ params }) => listVersions(studio, params.id),
    getVersion: ({ params }) => getVersion(studio, params.id, params.number),
    switchToVersion: ({ params, body }) => switchToVersion(studio, params.id, params.number, body.baseRevision),

    exportJob: ({ body }) => exportJob(studio, body.document),
    planImport: ({ body }) => planImport(studio, body),
    importJob: ({ user, body }) => importJob(studio, user, body),

    startRun: ({ user, params, body }) => startRun(studio, user, params.id, body),
    listRuns: ({ query }) => listRuns(studio, query),
    getRun: ({ params, query }) => getRunProgress(studio, params.id, query.since),
    listRunGroups: () => listRunGroups(db),
    getRunTimeline: ({ params }) => getRunTimeline(studio, params.id),
    rerun: ({ user, params, body }) => rerun(studio, user, params.id, body),
    getRunDocument: ({ params }) => getRunDocument(db, params.id),
    listRunLogs: ({ params, query }) => listRunLogs(studio, params.id, query),
    listRejectedRows: ({ params, query }) => listRejectedRows(studio, params.id, query),
    downloadRejectedRows: ({ params }) => downloadRejectedRows(studio, params.id),
    stopRun: ({ user, params }) => stopRun(studio, user, params.id),

    listSchedules: () => listSchedules(db),
    getSchedule: ({ params }) => getSchedule(db, params.id),
    saveSchedule: ({ params, body }) => saveSchedule(studio, params.id, body),
    switchSchedule: ({ params, body }) => switchSchedule(studio, params.id, body.enabled),
    deleteSchedule: ({ params }) => done(deleteSchedule(studio, params.id)),
    runNow: ({ user, params }) => runNow(studio, user, params.id),
    planBackfill: ({ params, body }) => planBackfill(db, params.id, body),
    startBackfill: ({ user, params, body }) => startBackfill(studio, user, params.id, body),
    listBackfills: ({ query }) => listBackfills(db, query),
    getBackfill: ({ params }) => getBackfill(db, params.id),
    stopBackfill: ({ user, params }) => stopBackfill(studio, user, params.id),

    listAlertChannels: () => listAlertChannels(studio),
    createAlertChannel: ({ body, request }) => createAlertChannel(studio, body, originOf(request)),
    updateAlertChannel: ({ params, body }) => updateAlertChannel(studio, params.id, body),
    deleteAlertChannel: ({ params }) => done(deleteAlertChannel(studio, params.id)),
    testAlertChannel: ({ params }) => done(testAlertChannel(studio, params.id)),
    listAlertRules: () => listAlertRules(studio),
    createAlertRule: ({ body }) => createAlertRule(studio, body),
    updateAlertRule: ({ params, body }) => updateAlertRule(studio, params.id, body),
    deleteAlertRule: ({ params }) => done(deleteAlertRule(studio, params.id)),
    listAlertDeliveries: ({ query }) => listAlertDeliveries(studio, query),
    resendAlert: ({ params }) => done(resendAlert(studio, params.id)),

    getSettings: () => getSettings(db),
    updateSettings: ({ body }) => updateSettings(db, body),
    getOverview: ({ query }) => getOverview(studio, query.timeZone),
    listWorkers: () => listWorkers(studio),
    drainWorker: ({ params }) => drainWorker(studio, params.id),
    listRunTasks: ({ params }) => listRunTasks(studio, params.id),
    createSampleData: ({ user, body }) => createSampleData(studio, user, body),
  }
}
