import { FileText, Globe } from "lucide-preact";
import type { Citation } from "../protocol";
import { t, toast, toastError } from "../ui";
import { downloadFile } from "../workspace/files";
import { showInTab } from "./cited-tab";

export function CitationView({ citation }: { citation: Citation }) {
  const { passage, title, url, path } = citation;
  const host = URL.parse(url ?? "")?.host;
  async function follow() {
    if (path) return downloadFile(path);
    const outcome = await showInTab(citation);
    if (outcome !== "shown") toast(t(`citation_${outcome}`), "danger");
  }
  return (
    <button
      type="button"
      class="citation"
      title={`${t(path ? "citationFile" : "citationPage")}\n${path ?? url ?? title}`}
      onClick={() => follow().catch(toastError)}
    >
      <span class="citation-passage" dir="auto">
        {passage}
      </span>
      <span class="citation-source">
        {path ? <FileText /> : <Globe />}
        <bdi class="clip">{path || title || url}</bdi>
        {!path && title && host && <bdi class="clip citation-host">{host}</bdi>}
      </span>
    </button>
  );
}
