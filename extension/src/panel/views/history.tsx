import { Braces, FileDown, History, Pencil, Trash2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { askHost, onNotification } from "../../bridge/client";
import type { ConversationSummary } from "../../protocol";
import {
  askText,
  Badge,
  Button,
  confirmAction,
  download,
  Empty,
  formatTime,
  Loaded,
  t,
  toastError,
  useLoad,
} from "../../ui";
import { openChat } from "../conversation";
import { ChatMenu } from "../menu";
import { addChatAction, addView, openTableRun } from "../registry";

const PAGE = 50;
const CHANGES = ["chat.changed", "chat.waiting", "history.changed"] as const;

addView({ id: "history", title: "history", icon: History, order: 10, view: HistoryView });
addChatAction({ id: "rename", title: "rename", icon: Pencil, order: 10, run: rename });
addChatAction({
  id: "markdown",
  title: "exportMarkdown",
  icon: FileDown,
  order: 30,
  run: (one) => save(one, "markdown"),
});
addChatAction({ id: "json", title: "exportJson", icon: Braces, order: 31, run: (one) => save(one, "json") });
addChatAction({ id: "delete", title: "delete", icon: Trash2, order: 90, run: remove });

function HistoryView() {
  const [query, setQuery] = useState("");
  return (
    <>
      <input
        class="input"
        type="search"
        aria-label={t("searchChats")}
        placeholder={t("searchChats")}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <div>
        <Page query={query} />
      </div>
    </>
  );
}

function Page({ query, before }: { query: string; before?: number }) {
  const [hasMore, setMore] = useState(false);
  const found = useLoad((abort) => askHost("history.list", { query, before, limit: PAGE }, abort), [query, before]);
  useEffect(() => {
    const stops = CHANGES.map((change) => onNotification(change, found.reload));
    return () => {
      for (const stop of stops) stop();
    };
  }, []);
  return (
    <Loaded from={found}>
      {(all) => (
        <>
          {!all.length && !before && <Empty icon={History} title={t(query ? "nothingFound" : "noChats")} />}
          {all.map((one) => (
            <div key={one.id} class="entry">
              <button
                type="button"
                onClick={() => (one.is_table_run ? openTableRun(one.id) : openChat(one.id).catch(toastError))}
              >
                <bdi class="grow clip">{one.title}</bdi>
                {(one.waiting || one.running) && (
                  <Badge tone="info">{t(one.waiting ? "waitingForYou" : "step_running")}</Badge>
                )}
                <span class="hint">{formatTime(one.updated)}</span>
              </button>
              <ChatMenu conversation={one} />
            </div>
          ))}
          {all.length === PAGE &&
            (hasMore ? (
              <Page query={query} before={all.at(-1)?.updated} />
            ) : (
              <Button onClick={() => setMore(true)}>{t("showEarlier")}</Button>
            ))}
        </>
      )}
    </Loaded>
  );
}

async function rename({ id, title: old }: ConversationSummary): Promise<void> {
  const title = await askText(t("rename"), old);
  if (!title) return;
  await askHost("history.rename", { conversation: id, title });
}

async function save({ id, title }: ConversationSummary, format: "markdown" | "json"): Promise<void> {
  const text = await askHost("history.export", { conversation: id, format });
  const name =
    title
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .slice(0, 60) || "chat";
  download(`${name}.${format === "json" ? "json" : "md"}`, new Blob([text], { type: "application/octet-stream" }));
}

async function remove({ id, title }: ConversationSummary): Promise<void> {
  if (!(await confirmAction(t("deleteNamed", { name: title })))) return;
  await askHost("history.delete", { conversation: id });
}
