CREATE TYPE "TaskStatus" AS ENUM ('queued', 'running', 'done', 'failed', 'stopped');

ALTER TABLE "Worker"
    ADD COLUMN "taskSlots" INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN "disk" TEXT NOT NULL DEFAULT '',
    ADD COLUMN "draining" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "cpuPercent" INTEGER NOT NULL DEFAULT 0,
    ADD COLUMN "memoryMb" INTEGER NOT NULL DEFAULT 0;

CREATE TABLE "RunTask" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "runAttempt" INTEGER NOT NULL,
    "tableIndex" INTEGER NOT NULL,
    "number" INTEGER NOT NULL,
    "of" INTEGER NOT NULL,
    "work" TEXT,
    "status" "TaskStatus" NOT NULL DEFAULT 'queued',
    "stopRequested" BOOLEAN NOT NULL DEFAULT false,
    "workerId" TEXT,
    "workerName" TEXT,
    "leaseUntil" TIMESTAMPTZ(3),
    "read" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "asked" INTEGER NOT NULL DEFAULT 0,
    "note" TEXT,
    "answered" INTEGER NOT NULL DEFAULT 0,
    "answer" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "outcome" TEXT,
    "queuedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "RunTask_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "RunTask_runId_idx" ON "RunTask"("runId");

CREATE INDEX "RunTask_status_workerId_idx" ON "RunTask"("status", "workerId");

ALTER TABLE "RunTask" ADD CONSTRAINT "RunTask_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE CASCADE ON UPDATE CASCADE;
