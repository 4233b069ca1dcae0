import { signal } from "@preact/signals";
import { askHost } from "../../bridge/client";
import type { HostCalls, Routine, RoutineStep } from "../../protocol";
import { toastError } from "../../ui";
import { showInTab } from "../cited-tab";

/** Also while a recording that has stopped waits to be saved. */
export const isRecording = signal(false);

const refresh = async () => {
  isRecording.value = (await chrome.storage.session.get("isRecording")).isRecording === true;
};
chrome.storage.session.onChanged.addListener((changes) => "isRecording" in changes && refresh());
void refresh();

export function record(call: HostCalls["routines.record"]["call"] = {}): Promise<unknown> {
  return askHost("routines.record", call).catch(toastError);
}

/** Brings the page of a read to the front, with the line that it watches marked. */
export async function showWatched({ steps }: Routine, step: RoutineStep): Promise<void> {
  const opening = steps.findLast(
    (other, at) => at < steps.indexOf(step) && other.tab === step.tab && other.arguments?.url,
  );
  const url = String(opening?.arguments?.url ?? "");
  const passage = step.watch?.[0] ?? "";
  if (url && !url.includes("{{"))
    await showInTab({ type: "citation", url, passage, title: "", tab_id: null, path: null });
}
