-- AlterTable
ALTER TABLE "Run" ADD COLUMN     "inputs" TEXT;

-- A rule that the Prisma schema cannot state.
CREATE TRIGGER "Run_inputs_immutable" BEFORE UPDATE OF "inputs" ON "Run"
    FOR EACH ROW EXECUTE FUNCTION refuse_update('What a run was given');
