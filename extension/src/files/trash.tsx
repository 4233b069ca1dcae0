import { FileText, Folder, Trash2, Undo2 } from "lucide-preact";
import {
  Banner,
  Button,
  confirmAction,
  Dialog,
  Empty,
  formatBytes,
  formatTime,
  IconButton,
  Loaded,
  t,
  useAction,
} from "../ui";
import { listTrash, purge, restore, TRASH_DAYS, type Trashed } from "../workspace/trash";
import { useLive } from "./live";
import { Paged } from "./paged";

export function Trash({ onClose }: { onClose(): void }) {
  const items = useLive(async () => ({ entries: await listTrash() }), []);
  // What happened is said in the dialog, since a toast would lie behind it.
  const action = useAction((work: () => Promise<string | undefined>) => work());

  async function bringBack({ id, path }: Trashed): Promise<string> {
    const other = await restore(id);
    return other === path ? t("restored", { path }) : t("restoredAs", { path, other });
  }

  async function empty(): Promise<undefined> {
    if (await confirmAction(t("emptyTrashQuestion"))) await purge();
  }

  return (
    <Dialog title={t("trash")} onClose={onClose}>
      <p class="hint">{t("trashHint", { days: TRASH_DAYS })}</p>
      <Loaded from={items}>
        {({ entries }) => (
          <div class="trash-list">
            <Paged items={entries}>
              {(item) => <Row key={item.id} item={item} onRestore={() => action.run(() => bringBack(item))} />}
            </Paged>
            {!entries.length && <Empty icon={Trash2} title={t("trashIsEmpty")} />}
          </div>
        )}
      </Loaded>
      {action.error && <Banner tone="danger">{action.error}</Banner>}
      {action.value && <Banner tone="success">{action.value}</Banner>}
      <Button kind="danger" disabled={!items.value?.entries.length} onClick={() => action.run(empty)}>
        {t("emptyTrash")}
      </Button>
    </Dialog>
  );
}

function Row({ item: { path, type, size, time, reason }, onRestore }: { item: Trashed; onRestore(): void }) {
  return (
    <div class="entry trashed">
      {type === "file" ? <FileText /> : <Folder />}
      <div class="grow">
        <bdi class="clip" title={path}>
          {path}
        </bdi>
        <span class="hint">{[t(`trash_${reason}`), formatTime(time / 1000), formatBytes(size)].join(" · ")}</span>
      </div>
      <IconButton icon={Undo2} label={t("restore")} onClick={onRestore} />
    </div>
  );
}
