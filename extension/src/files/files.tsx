/** The workspace, for the panel and the admin page alike. */
import "./files.css";
import { ChevronRight, Download, FileText, Folder, FolderOpen, Trash2, Undo2, Upload } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import {
  Button,
  confirmAction,
  Dialog,
  Empty,
  formatBytes,
  formatTime,
  IconButton,
  Loaded,
  t,
  toast,
  toastError,
  useLoad,
} from "../ui";
import { deleteEntry, downloadFile, type Entry, listFolder, onWorkspaceChange, writeFile } from "../workspace/files";
import { join, lineage, nameOf, parentOf } from "../workspace/paths";
import { listTrash, purge, restore, TRASH_DAYS } from "../workspace/trash";
import { FilePreview } from "./preview";

const PAGE = 200;

export function Files({ path = "" }: { path?: string }) {
  const [folder, setFolder] = useState(parentOf(path));
  const [shown, setShown] = useState(path);
  const [count, setCount] = useState(PAGE);
  const [showsTrash, setShowsTrash] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const entries = useLive(() => listFolder(folder), [folder]);

  function onDrop(event: DragEvent) {
    event.preventDefault();
    const dropped = [...(event.dataTransfer?.items ?? [])].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? entry : item.getAsFile();
    });
    Promise.all(dropped.map((one) => one && upload(one, folder))).catch(toastError);
  }

  function onPick({ currentTarget }: { currentTarget: HTMLInputElement }) {
    Promise.all([...(currentTarget.files ?? [])].map((file) => upload(file, folder)))
      .catch(toastError)
      .finally(() => (currentTarget.value = ""));
  }

  return (
    <section class="files" aria-label={t("files")} onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
      <div class="row">
        <div class="crumbs grow">
          {["", ...lineage(folder)].map((step) => (
            <span key={step}>
              {step && <ChevronRight />}
              <button type="button" onClick={() => setFolder(step)}>
                <bdi>{nameOf(step) || t("group_workspace")}</bdi>
              </button>
            </span>
          ))}
        </div>
        <IconButton icon={Trash2} label={t("trash")} onClick={() => setShowsTrash(true)} />
        <Button icon={Upload} onClick={() => picker.current?.click()}>
          {t("upload")}
        </Button>
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
      </div>
      <Loaded from={entries}>
        {(all) => (
          <div>
            {all.slice(0, count).map((entry) => (
              <Row
                key={entry.name}
                entry={entry}
                path={join(folder, entry.name)}
                open={entry.type === "file" ? setShown : setFolder}
              />
            ))}
            {all.length > count && <Button onClick={() => setCount(count + PAGE)}>{t("more")}</Button>}
            {!all.length && <Empty icon={FolderOpen} title={t("noFiles")} />}
            <p class="drop-hint hint">{t("dropFiles")}</p>
          </div>
        )}
      </Loaded>
      {shown && (
        <Dialog title={nameOf(shown)} onClose={() => setShown("")}>
          <FilePreview path={shown} />
          <Button icon={Download} onClick={() => downloadFile(shown).catch(toastError)}>
            {t("download")}
          </Button>
        </Dialog>
      )}
      {showsTrash && <Trash onClose={() => setShowsTrash(false)} />}
    </section>
  );
}

function Row({ entry: { name, type, size }, path, open }: { entry: Entry; path: string; open(path: string): void }) {
  return (
    <div class="entry" data-path={path}>
      <button type="button" onClick={() => open(path)}>
        {type === "file" ? <FileText /> : <Folder />}
        <bdi class="grow clip">{name}</bdi>
        {type === "file" && <span class="hint">{formatBytes(size)}</span>}
      </button>
      {type === "file" && (
        <IconButton icon={Download} label={t("download")} onClick={() => downloadFile(path).catch(toastError)} />
      )}
      <IconButton
        icon={Trash2}
        label={t("delete")}
        onClick={() => deleteEntry(path).then(() => toast(t("trashed")), toastError)}
      />
    </div>
  );
}

function Trash({ onClose }: { onClose(): void }) {
  const items = useLive(listTrash, []);
  const empty = async () => (await confirmAction(t("emptyTrashQuestion"))) && purge().catch(toastError);
  return (
    <Dialog title={t("trash")} onClose={onClose}>
      <p class="hint">{t("trashHint", { days: TRASH_DAYS })}</p>
      <Loaded from={items}>
        {(all) => (
          <div>
            {all.slice(0, PAGE).map(({ id, path, time }) => (
              <div key={id} class="entry">
                <bdi class="grow clip">{path}</bdi>
                <span class="hint">{formatTime(time / 1000)}</span>
                <IconButton icon={Undo2} label={t("restore")} onClick={() => restore(id).catch(toastError)} />
              </div>
            ))}
          </div>
        )}
      </Loaded>
      <Button kind="danger" disabled={!items.value?.length} onClick={empty}>
        {t("emptyTrash")}
      </Button>
    </Dialog>
  );
}

function useLive<T>(load: () => Promise<T>, inputs: unknown[]) {
  const loaded = useLoad(load, inputs);
  useEffect(() => onWorkspaceChange(loaded.reload), []);
  return loaded;
}

async function upload(source: File | FileSystemEntry, folder: string): Promise<unknown> {
  const path = join(folder, source.name);
  if (source instanceof File) return writeFile(path, source);
  if (source.isFile)
    return writeFile(path, await new Promise<File>((...ends) => (source as FileSystemFileEntry).file(...ends)));
  const reader = (source as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!some.length) return;
    for (const entry of some) await upload(entry, path);
  }
}
