/** The list that `@` opens: tabs and workspace files to attach. */
import { computed, signal } from "@preact/signals";
import { FileText, Globe, type LucideIcon } from "lucide-preact";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { t } from "../ui";
import { allFiles } from "../workspace/files";
import { asPageRef, change, draft, isWebTab } from "./draft";

const MAX_FILES = 100;
const MENTION = /(?<=^|\s)@(?!\s)([^\n@]*)$/;

interface Mention {
  label: string;
  icon: LucideIcon;
  attach(): void;
}

// Signals, and not a component's state, since a key can come before the last one has been drawn.
/** Where the user last typed. Undefined once the list is closed, and for a text that comes into the box whole. */
const caret = signal<number | undefined>(undefined);
const picked = signal<number | undefined>(undefined);
const all = signal<Mention[]>([]);

/** What follows the `@`. */
const query = computed(() => draft.value.text.slice(0, caret.value ?? 0).match(MENTION)?.[1]);
const matching = computed(() => {
  const words = query.value?.toLowerCase().split(/\s+/);
  return words ? all.value.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))) : [];
});
export const listed = computed(() =>
  matching.value.slice(0, matching.value.filter(({ icon }) => icon === Globe).length + MAX_FILES),
);
/** The line that Enter takes. In a sentence, `@shop` may be a name, so there the user must have moved to it. */
export const activeLine = computed(() => {
  if (!listed.value.length) return undefined;
  const isPlainlyAMention = query.value === "" || draft.value.text.trim() === `@${query.value}`.trim();
  return picked.value ?? (isPlainlyAMention ? 0 : undefined);
});

computed(() => query.value !== undefined).subscribe(async (isWanted) => {
  all.value = [];
  if (isWanted) all.value = await candidates();
});

export function noteCaret(place: number | undefined): void {
  caret.value = place;
  picked.value = undefined;
}

/** Tells whether the list took the key. */
export function pressInList({ key, shiftKey }: KeyboardEvent, box: HTMLTextAreaElement): boolean {
  const [count, active] = [listed.value.length, activeLine.value];
  const mention = listed.value[active ?? 0];
  // A list that is still loading, or has no match for its one word, takes Esc too.
  if (key === "Escape" && (mention || query.value?.includes(" ") === false)) noteCaret(undefined);
  else if (!mention || shiftKey) return false;
  else if (key === "ArrowDown") picked.value = ((active ?? -1) + 1) % count;
  else if (key === "ArrowUp") picked.value = ((active ?? 0) + count - 1) % count;
  else if (key === "Tab" || (key === "Enter" && active !== undefined)) choose(mention, box);
  else return false;
  return true;
}

function choose(mention: Mention, box: HTMLTextAreaElement): void {
  const end = caret.value ?? 0;
  box.setRangeText("", end - `@${query.value}`.length, end, "start");
  noteCaret(undefined);
  change({ text: box.value });
  mention.attach();
  box.focus();
}

export function Mentions({ box }: { box: RefObject<HTMLTextAreaElement | null> }) {
  const [mentions, active] = [listed.value, activeLine.value];
  const leftOut = matching.value.length - mentions.length;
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
            onClick={() => box.current && choose(mention, box.current)}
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
