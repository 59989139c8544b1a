-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "flow" TEXT;
