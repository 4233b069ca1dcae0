/** The list that `@` opens: tabs and workspace files to attach. */
import { FileText, Globe, type LucideIcon } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { t, useLoad } from "../ui";
import { allFiles } from "../workspace/files";
import { asPageRef, change, draft, isWebTab } from "./draft";

const MAX_FILES = 100;
const MENTION = /(?<=^|\s)@(?!\s)([^\n@]*)$/;

export interface Mention {
  label: string;
  icon: LucideIcon;
  attach(): void;
}

export interface Offer {
  mentions: Mention[];
  /** The files that match, but are too many to list. */
  leftOut: number;
}

/** What follows the `@` that this text ends in, if it does. */
export function queryIn(beforeCaret: string): string | undefined {
  return beforeCaret.match(MENTION)?.[1];
}

/** Those that hold every word of the query. `query` is undefined while no list is wanted. */
export function useMentions(query: string | undefined): Offer {
  const all = useLoad(async () => (query === undefined ? [] : candidates()), [query === undefined]).value ?? [];
  if (query === undefined) return { mentions: [], leftOut: 0 };
  const words = query.toLowerCase().split(/\s+/);
  const matching = all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  const mentions = matching.slice(0, matching.filter(({ icon }) => icon === Globe).length + MAX_FILES);
  return { mentions, leftOut: matching.length - mentions.length };
}

export function Mentions({
  offer: { mentions, leftOut },
  active,
  choose,
}: {
  offer: Offer;
  active: number | undefined;
  choose(one: Mention): void;
}) {
  useEffect(() => {
    document.getElementById(`mention-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  return (
    <div class="mentions">
      <div id="mentions" role="listbox" aria-label={t("attach")} tabIndex={-1}>
        {mentions.map((mention, index) => (
          <button
            key={index}
            id={`mention-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onClick={() => choose(mention)}
          >
            <mention.icon /> <bdi class="clip">{mention.label}</bdi>
          </button>
        ))}
      </div>
      {leftOut > 0 && <p class="hint">{t("mentionsLeft", { count: leftOut })}</p>}
      {active === undefined && <p class="hint">{t("mentionKeys")}</p>}
    </div>
  );
}

async function candidates(): Promise<Mention[]> {
  const tabs = (await chrome.tabs.query({})).filter(isWebTab).map(asPageRef);
  return [
    ...tabs.map((tab) => ({
      label: `${tab.title} · ${new URL(tab.url).host}`,
      icon: Globe,
      attach: () => draft.value.tabs.some(({ id }) => id === tab.id) || change({ tabs: [...draft.value.tabs, tab] }),
    })),
    ...(await allFiles()).map((path) => ({
      label: path,
      icon: FileText,
      attach: () => change({ files: [...new Set([...draft.value.files, path])] }),
    })),
  ];
}
