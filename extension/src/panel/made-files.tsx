/** The files that a call wrote or downloaded, as chips. */
import { Download } from "lucide-preact";
import { FilePreview } from "../files/preview";
import { TOOL_CARDS } from "../protocol";
import { t, toastError } from "../ui";
import { downloadFile } from "../workspace/files";
import type { Call } from "./call";
import { currentView } from "./registry";

const MAX_CHIPS = 10;

export function MadeFiles({ call }: { call: Call }) {
  const count = call.fileCount.value;
  if (!count) return null;
  const paths = [...call.files].slice(-MAX_CHIPS);
  const { path } = call.result;
  return (
    <div class="tool-body">
      {TOOL_CARDS.get(call.name)?.file === "image" && typeof path === "string" && <FilePreview path={path} />}
      <div class="chips">
        {paths.map((one) => (
          <FileChip key={one} path={one} />
        ))}
        {count > MAX_CHIPS && (
          <button type="button" class="chip" onClick={() => (currentView.value = "files")}>
            {t("moreFiles", { count: count - MAX_CHIPS })}
          </button>
        )}
      </div>
    </div>
  );
}

export function FileChip({ path }: { path: string }) {
  function save(event: Event) {
    event.preventDefault();
    downloadFile(path).catch(toastError);
  }
  return (
    <a class="chip file" href={`admin.html#files?path=${encodeURIComponent(path)}`} onClick={save}>
      <Download /> <bdi class="clip">{path}</bdi>
    </a>
  );
}
