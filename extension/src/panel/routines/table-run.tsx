/** A table's run from the history. */
import { ChevronLeft } from "lucide-preact";
import { askHost } from "../../bridge/client";
import { Button, Card, Loaded, t } from "../../ui";
import { useLive } from "./live";
import { isChanging, ReceiptButton, RunningButtons } from "./table";
import { Notes, Progress, Rows } from "./table-rows";

export function TableRun({ conversation, onLeave }: { conversation: string; onLeave(routine?: string): void }) {
  const run = useLive((abort) => askHost("routines.table_run", { conversation }, abort), isChanging);
  return (
    <>
      <div class="row routine-back">
        <Button kind="quiet" icon={ChevronLeft} onClick={() => onLeave(run.value?.routine)}>
          {run.value?.routine ?? t("allRoutines")}
        </Button>
      </div>
      <Loaded from={run}>
        {(table) => (
          <Card title={table.name}>
            <div class="stack routine-table">
              <Progress table={table} />
              <Rows table={table} />
              <Notes table={table} />
              <div class="row">
                {table.state === "running" ? (
                  <RunningButtons table={table} reload={run.reload} />
                ) : (
                  <ReceiptButton table={table} />
                )}
              </div>
            </div>
          </Card>
        )}
      </Loaded>
    </>
  );
}
