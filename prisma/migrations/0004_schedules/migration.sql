-- CreateEnum
CREATE TYPE "Overlap" AS ENUM ('wait', 'skip', 'replace');

-- CreateEnum
CREATE TYPE "MissedFirings" AS ENUM ('all', 'latest', 'skip');

-- CreateEnum
CREATE TYPE "RunTrigger" AS ENUM ('manual', 'schedule', 'dependency', 'backfill', 'rerun');

-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "after" TEXT[],
ADD COLUMN     "backfillId" TEXT,
ADD COLUMN     "businessDate" TEXT,
ADD COLUMN     "held" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "lane" TEXT NOT NULL DEFAULT '',
ADD COLUMN     "losses" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "notBefore" TIMESTAMPTZ(3),
ADD COLUMN     "priority" INTEGER NOT NULL DEFAULT 2,
ADD COLUMN     "rerunOf" TEXT,
ADD COLUMN     "retries" INTEGER NOT NULL DEFAULT 0,
ADD COLUMN     "scheduledAt" TIMESTAMPTZ(3),
ADD COLUMN     "timedOut" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "trigger" "RunTrigger" NOT NULL DEFAULT 'manual',
ADD COLUMN     "wakesDependents" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "Schedule" (
    "jobId" TEXT NOT NULL,
    "enabled" BOOLEAN NOT NULL,
    "cron" TEXT,
    "timeZone" TEXT NOT NULL,
    "startAt" TIMESTAMPTZ(3),
    "endAt" TIMESTAMPTZ(3),
    "version" INTEGER,
    "connections" TEXT[],
    "overlap" "Overlap" NOT NULL,
    "missed" "MissedFirings" NOT NULL,
    "nextAt" TIMESTAMPTZ(3),

    CONSTRAINT "Schedule_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "Dependency" (
    "jobId" TEXT NOT NULL,
    "upstreamId" TEXT NOT NULL,

    CONSTRAINT "Dependency_pkey" PRIMARY KEY ("jobId","upstreamId")
);

-- CreateTable
CREATE TABLE "Backfill" (
    "id" TEXT NOT NULL,
    "jobId" TEXT NOT NULL,
    "from" TIMESTAMPTZ(3) NOT NULL,
    "to" TIMESTAMPTZ(3) NOT NULL,
    "parallelism" INTEGER NOT NULL,
    "stopped" BOOLEAN NOT NULL DEFAULT false,
    "startedById" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Backfill_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Schedule_nextAt_idx" ON "Schedule"("nextAt");

-- CreateIndex
CREATE INDEX "Dependency_upstreamId_idx" ON "Dependency"("upstreamId");

-- CreateIndex
CREATE INDEX "Backfill_jobId_createdAt_idx" ON "Backfill"("jobId", "createdAt");

-- CreateIndex
CREATE INDEX "Run_jobId_businessDate_idx" ON "Run"("jobId", "businessDate");

-- CreateIndex
CREATE INDEX "Run_backfillId_idx" ON "Run"("backfillId");

-- AddForeignKey
ALTER TABLE "Schedule" ADD CONSTRAINT "Schedule_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Dependency" ADD CONSTRAINT "Dependency_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Schedule"("jobId") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Dependency" ADD CONSTRAINT "Dependency_upstreamId_fkey" FOREIGN KEY ("upstreamId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Backfill" ADD CONSTRAINT "Backfill_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Backfill" ADD CONSTRAINT "Backfill_startedById_fkey" FOREIGN KEY ("startedById") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_backfillId_fkey" FOREIGN KEY ("backfillId") REFERENCES "Backfill"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- Rules that the Prisma schema cannot state.

DROP INDEX "Run_one_active_per_job";

CREATE UNIQUE INDEX "Run_one_active_per_lane" ON "Run"("jobId", "lane")
    WHERE "status" IN ('queued', 'running') AND NOT "held";

CREATE UNIQUE INDEX "Run_one_per_firing" ON "Run"("jobId", "scheduledAt") WHERE "trigger" IN ('schedule', 'dependency');

CREATE INDEX "Run_next_to_take" ON "Run"("priority", "number") WHERE "status" = 'queued' AND NOT "held";

CREATE INDEX "Run_wakes_dependents" ON "Run"("number") WHERE "wakesDependents";
