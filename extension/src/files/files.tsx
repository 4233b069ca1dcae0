/** The workspace, for the panel and the admin page alike. */
import "./files.css";
import { ChevronRight, Download, FileText, Folder, FolderOpen, Trash2, Upload } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { askHost, hostStatus } from "../bridge/client";
import {
  Banner,
  Button,
  Dialog,
  Empty,
  formatBytes,
  IconButton,
  Loaded,
  phraseText,
  t,
  toast,
  toastError,
  useAction,
  useLoad,
} from "../ui";
import { deleteEntry, downloadFile, type Entry, listFolder, typeAt } from "../workspace/files";
import { join, lineage, nameOf, normalise, parentOf } from "../workspace/paths";
import { useLive } from "./live";
import { Paged } from "./paged";
import { FilePreview } from "./preview";
import { Trash } from "./trash";
import { droppedIn, type Source, type Uploaded, uploadAll } from "./uploading";

const MAX_FAILURES_SHOWN = 5;
// A catch-up that has nothing to do ends within this, and is not mentioned.
const QUIET_MS = 500;

export function Files({ path = "" }: { path?: string }) {
  const [folder, setFolder] = useState(parentOf(path));
  const [shown, setShown] = useState(path);
  const [showsTrash, setShowsTrash] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const listing = useLive(() => nearestListing(folder), [folder]);
  const here = listing.value?.folder ?? folder;
  const upload = useAction((sources: Source[]) => uploadAll(sources, here));

  function onDrop(event: DragEvent) {
    event.preventDefault();
    void upload.run(droppedIn(event));
  }

  async function onPick({ currentTarget }: { currentTarget: HTMLInputElement }) {
    await upload.run([...(currentTarget.files ?? [])]);
    currentTarget.value = "";
  }

  return (
    <section class="files" aria-label={t("files")} onDragOver={(event) => event.preventDefault()} onDrop={onDrop}>
      <div class="row">
        <div class="crumbs">
          {["", ...lineage(here)].map((step) => (
            <span key={step}>
              {step && <ChevronRight />}
              <button type="button" onClick={() => setFolder(step)}>
                <bdi>{nameOf(step) || t("group_workspace")}</bdi>
              </button>
            </span>
          ))}
        </div>
        <IconButton
          icon={Download}
          label={t("downloadFolder")}
          disabled={!listing.value?.entries.length}
          onClick={() => save(here)}
        />
        <IconButton icon={Trash2} label={t("trash")} onClick={() => setShowsTrash(true)} />
        <Button icon={Upload} busy={upload.busy} onClick={() => picker.current?.click()}>
          {t(upload.busy ? "uploading" : "upload")}
        </Button>
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
      </div>
      <CatchingUp />
      {upload.value && <UploadNotices {...upload.value} />}
      <Loaded from={listing}>
        {({ entries }) => (
          <div>
            <Paged key={here} items={entries}>
              {(entry) => (
                <Row
                  key={entry.name}
                  entry={entry}
                  path={join(here, entry.name)}
                  open={entry.type === "file" ? setShown : setFolder}
                />
              )}
            </Paged>
            {!entries.length && <Empty icon={FolderOpen} title={t("noFiles")} />}
            <p class="drop-hint hint">{t("dropFiles")}</p>
          </div>
        )}
      </Loaded>
      {shown && (
        <Dialog title={nameOf(shown)} onClose={() => setShown("")}>
          <FilePreview path={shown} />
          <Button icon={Download} onClick={() => save(shown)}>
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
        <span class="grow clip" title={name}>
          <bdi>{name}</bdi>
        </span>
        {type === "file" && <span class="hint">{formatBytes(size)}</span>}
      </button>
      <IconButton
        icon={Download}
        label={t(type === "file" ? "download" : "downloadFolder")}
        onClick={() => save(path)}
      />
      <IconButton
        icon={Trash2}
        label={t("delete")}
        onClick={() => deleteEntry(path).then(() => toast(t("trashed")), toastError)}
      />
    </div>
  );
}

/** Fetches what commands wrote and the workspace still lacks, as after one that was killed. */
function CatchingUp() {
  const [isSlow, setIsSlow] = useState(false);
  const { busy, error } = useLoad(async (abort) => {
    if (hostStatus.value.state === "connected") await askHost("workspace.catch_up", { wait: true }, abort);
  });
  useEffect(() => {
    const timer = setTimeout(() => setIsSlow(true), QUIET_MS);
    return () => clearTimeout(timer);
  }, []);
  if (error) return <Banner tone="warning">{error}</Banner>;
  return busy && isSlow ? <Banner>{t("catchingUp")}</Banner> : null;
}

function UploadNotices({ replaced, failed }: Uploaded) {
  const [path = ""] = replaced;
  return (
    <>
      {failed.slice(0, MAX_FAILURES_SHOWN).map((failure) => (
        <Banner key={failure.path} tone="danger">
          {t("notUploaded", { path: failure.path, cause: phraseText(failure.cause) })}
        </Banner>
      ))}
      {failed.length > MAX_FAILURES_SHOWN && (
        <Banner tone="danger">{t("notUploadedCount", { count: failed.length })}</Banner>
      )}
      {replaced.length === 1 && <Banner>{t("replacedOne", { path })}</Banner>}
      {replaced.length > 1 && <Banner>{t("replacedSeveral", { count: replaced.length })}</Banner>}
    </>
  );
}

/** A command may have deleted the folder that was open. */
async function nearestListing(wanted: string): Promise<{ folder: string; entries: Entry[] }> {
  let folder = normalise(wanted);
  while ((await typeAt(folder)) !== "directory") folder = parentOf(folder);
  return { folder, entries: await listFolder(folder) };
}

function save(path: string): void {
  downloadFile(path).catch(toastError);
}
