/** The list that `@` opens: tabs and workspace files to attach. */
import { FileText, Globe, type LucideIcon } from "lucide-preact";
import { t, useLoad } from "../ui";
import { allFiles } from "../workspace/files";
import { asPageRef, change, draft, isWebTab } from "./draft";

const MAX_SHOWN = 8;
export const MENTION = /(?<=^|\s)@([^\s@]*)$/;

export interface Mention {
  label: string;
  icon: LucideIcon;
  attach(): void;
}

/** `query` is undefined while no list is wanted. */
export function useMentions(query: string | undefined): Mention[] {
  const all = useLoad(async () => (query === undefined ? [] : candidates()), [query === undefined]).value ?? [];
  return query === undefined
    ? []
    : all.filter(({ label }) => label.toLowerCase().includes(query.toLowerCase())).slice(0, MAX_SHOWN);
}

export function Mentions({
  mentions,
  active,
  choose,
}: {
  mentions: Mention[];
  active: number;
  choose(one: Mention): void;
}) {
  return (
    <div class="mentions" id="mentions" role="listbox" aria-label={t("attach")}>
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
  );
}

async function candidates(): Promise<Mention[]> {
  const tabs = (await chrome.tabs.query({})).filter(isWebTab).map(asPageRef);
  return [
    ...tabs.map((tab) => ({
      label: `${tab.title} · ${new URL(tab.url).host}`,
      icon: Globe,
      attach: () => change({ tabs: [...draft.value.tabs.filter(({ id }) => id !== tab.id), tab] }),
    })),
    ...(await allFiles()).map((path) => ({
      label: path,
      icon: FileText,
      attach: () => change({ files: [...new Set([...draft.value.files, path])] }),
    })),
  ];
}
