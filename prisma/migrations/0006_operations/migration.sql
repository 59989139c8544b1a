-- CreateEnum
CREATE TYPE "DeliveryStatus" AS ENUM ('pending', 'sent', 'failed');

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "logExpired" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "rejectedRowsExpired" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "RunAttempt" (
    "runId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "workerName" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,
    "outcome" TEXT,
    "samples" TEXT NOT NULL,

    CONSTRAINT "RunAttempt_pkey" PRIMARY KEY ("runId","number")
);

-- CreateTable
CREATE TABLE "RunSpan" (
    "runId" TEXT NOT NULL,
    "attempt" INTEGER NOT NULL,
    "index" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "startedAt" TIMESTAMPTZ(3) NOT NULL,
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "RunSpan_pkey" PRIMARY KEY ("runId","attempt","index")
);

-- CreateTable
CREATE TABLE "RunTally" (
    "start" TIMESTAMPTZ(3) NOT NULL,
    "succeeded" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "stopped" INTEGER NOT NULL,
    "rowsWritten" DOUBLE PRECISION NOT NULL,
    "rowsRejected" DOUBLE PRECISION NOT NULL,
    "seconds" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "RunTally_pkey" PRIMARY KEY ("start")
);

-- CreateTable
CREATE TABLE "JobHealth" (
    "jobId" TEXT NOT NULL,
    "succeededAt" TIMESTAMPTZ(3),
    "failedRunId" TEXT,
    "lateSince" TIMESTAMPTZ(3),

    CONSTRAINT "JobHealth_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "AlertChannel" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "locale" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "secrets" TEXT,
    "secretNames" TEXT[],
    "server" TEXT NOT NULL,

    CONSTRAINT "AlertChannel_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AlertRule" (
    "id" TEXT NOT NULL,
    "channelId" TEXT NOT NULL,
    "jobId" TEXT,
    "events" TEXT[],
    "deadline" TEXT,
    "checkAt" TIMESTAMPTZ(3),

    CONSTRAINT "AlertRule_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AlertDelivery" (
    "id" TEXT NOT NULL,
    "number" SERIAL NOT NULL,
    "channelId" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "event" TEXT NOT NULL,
    "jobId" TEXT,
    "runId" TEXT,
    "text" TEXT NOT NULL,
    "status" "DeliveryStatus" NOT NULL DEFAULT 'pending',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "leaseUntil" TIMESTAMPTZ(3),
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "AlertDelivery_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE UNIQUE INDEX "AlertChannel_name_key" ON "AlertChannel"("name");

-- CreateIndex
CREATE INDEX "AlertRule_jobId_idx" ON "AlertRule"("jobId");

-- CreateIndex
CREATE UNIQUE INDEX "AlertDelivery_number_key" ON "AlertDelivery"("number");

-- CreateIndex
CREATE INDEX "AlertDelivery_status_number_idx" ON "AlertDelivery"("status", "number");

-- CreateIndex
CREATE UNIQUE INDEX "AlertDelivery_channelId_key_key" ON "AlertDelivery"("channelId", "key");

-- CreateIndex
CREATE INDEX "Run_queuedAt_idx" ON "Run"("queuedAt");

-- CreateIndex
CREATE INDEX "Run_workerGroup_trigger_status_number_idx" ON "Run"("workerGroup", "trigger", "status", "number");

-- AddForeignKey
ALTER TABLE "RunAttempt" ADD CONSTRAINT "RunAttempt_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunSpan" ADD CONSTRAINT "RunSpan_runId_attempt_fkey" FOREIGN KEY ("runId", "attempt") REFERENCES "RunAttempt"("runId", "number") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "JobHealth" ADD CONSTRAINT "JobHealth_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AlertRule" ADD CONSTRAINT "AlertRule_channelId_fkey" FOREIGN KEY ("channelId") REFERENCES "AlertChannel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AlertRule" ADD CONSTRAINT "AlertRule_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AlertDelivery" ADD CONSTRAINT "AlertDelivery_channelId_fkey" FOREIGN KEY ("channelId") REFERENCES "AlertChannel"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Rules that the Prisma schema cannot state.

CREATE INDEX "Run_with_log" ON "Run"("finishedAt") WHERE NOT "logExpired";

CREATE INDEX "Run_with_rejected_rows" ON "Run"("finishedAt") WHERE NOT "rejectedRowsExpired";

CREATE INDEX "AlertDelivery_in_order" ON "AlertDelivery"("channelId", "jobId", "number") WHERE "status" = 'pending';

INSERT INTO "Setting" ("key", "value") VALUES ('tallied-until', '-infinity');

-- A studio that already has runs keeps them all until its user sets a limit.
INSERT INTO "Setting" ("key", "value")
SELECT 'retention', '{"runs":null,"logs":null,"rejectedRows":null}' WHERE EXISTS (SELECT FROM "Run");

INSERT INTO "JobHealth" ("jobId", "succeededAt")
SELECT "jobId", max("finishedAt") FROM "Run"
WHERE "status" = 'succeeded' AND "version" IS NOT NULL AND "lane" = '' AND "action" LIKE '{"kind":"sync"%'
GROUP BY "jobId";
