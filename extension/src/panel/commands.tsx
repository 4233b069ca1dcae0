/** The list that `/` opens: routines, skills and saved prompts. */
import "./styles/reuse.css";
import { computed, signal } from "@preact/signals";
import { BookOpen, MessageSquareText, Repeat } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { SlashCommand } from "../protocol";
import { t, toastError } from "../ui";
import { change, draft, send } from "./draft";
import { formRoutine } from "./routines/quick-run";

const ICONS = { routine: Repeat, skill: BookOpen, prompt: MessageSquareText };
/** A Chinese keyboard writes the second or the third for the slash key. */
const COMMAND = /^[/、／]([^\n]*)$/;

// Signals, and not a component's state, since a key can come before the last one has been drawn.
const all = signal<SlashCommand[] | undefined>(undefined);
const picked = signal<{ text: string; line: number } | undefined>(undefined);
/** Esc closes the list until the text changes. */
const dismissed = signal<string | undefined>(undefined);
let loading: Promise<void> | undefined;

const query = computed(() => {
  const { text, replaces } = draft.value;
  return replaces || text === dismissed.value ? undefined : text.match(COMMAND)?.[1];
});
const matching = computed(() => {
  const typed = query.value;
  const ranked = (typed === undefined ? [] : (all.value ?? [])).map((command) => ({
    command,
    rank: rankOf(command, typed ?? ""),
  }));
  return ranked
    .filter(({ rank }) => rank > 0)
    .sort((first, second) => second.rank - first.rank)
    .map(({ command }) => command);
});
export const activeCommand = computed(() => {
  if (!matching.value.length) return undefined;
  return picked.value?.text === draft.value.text ? picked.value.line : 0;
});

computed(() => query.value !== undefined).subscribe((isWanted) => {
  all.value = undefined;
  if (!isWanted) return;
  loading = askHost("commands.list", {})
    .catch(() => [])
    .then((commands) => {
      all.value = commands;
    });
});

/** Zero if it doesn't match. Words after the whole name of a skill or a prompt are the rest of the message. */
function rankOf({ kind, name }: SlashCommand, typed: string): number {
  const [known, wanted] = [name.toLowerCase(), typed.trim().toLowerCase()];
  if (known === wanted) return 4;
  if (known.startsWith(wanted)) return 3;
  if (kind !== "routine" && wanted.startsWith(`${known} `)) return 2;
  return wanted.split(/\s+/).every((word) => known.includes(word)) ? 1 : 0;
}

function choose(command: SlashCommand): void {
  const typed = query.value?.trim() ?? "";
  const rest = rankOf(command, typed) === 2 ? typed.slice(command.name.length).trim() : "";
  if (command.kind === "routine") formRoutine.value = command;
  const text =
    command.kind === "skill" ? `${t("useSkill", { name: command.name })} ${rest}` : `${command.text} ${rest}`.trim();
  // A prompt may itself begin with a slash.
  dismissed.value = command.kind === "routine" ? undefined : text;
  change({ text: command.kind === "routine" ? "" : text });
  if (command.kind !== "routine") document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

/** Enter came before the list did, so only now can it be told whether this is a command or a message. */
async function enterOnceLoaded(): Promise<void> {
  const { text } = draft.value;
  await loading;
  if (draft.value.text === text && !chooseActiveCommand()) await send();
}

/** For the Send button. Tells whether the list had a command on offer. */
export function chooseActiveCommand(): boolean {
  const command = matching.value[activeCommand.value ?? 0];
  if (command) choose(command);
  return command !== undefined;
}

/** Tells whether the list took the key. */
export function pressInCommands({ key, shiftKey }: KeyboardEvent): boolean {
  if (query.value === undefined || shiftKey) return false;
  const [count, active, { text }] = [matching.value.length, activeCommand.value ?? 0, draft.value];
  const command = matching.value[active];
  if (key === "Enter" && !all.value) enterOnceLoaded().catch(toastError);
  else if (key === "Escape" && (command || query.value === "")) dismissed.value = text;
  else if (!command) return false;
  else if (key === "ArrowDown") picked.value = { text, line: (active + 1) % count };
  else if (key === "ArrowUp") picked.value = { text, line: (active + count - 1) % count };
  else if (key === "Tab" || key === "Enter") choose(command);
  else return false;
  return true;
}

export function Commands() {
  const active = activeCommand.value;
  useEffect(() => {
    document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  if (active === undefined) {
    const isEmpty = query.value === "" && all.value?.length === 0;
    return isEmpty ? (
      <div class="mentions">
        <p class="hint">{t("noCommands")}</p>
      </div>
    ) : null;
  }
  return (
    <div class="mentions commands">
      <div id="commands" role="listbox" aria-label={t("commands")} tabIndex={-1}>
        {matching.value.map((command, index) => {
          const Icon = ICONS[command.kind];
          return (
            <button
              key={`${command.kind} ${command.name}`}
              id={`command-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => choose(command)}
            >
              <Icon /> <bdi class="clip command-name">{command.name}</bdi>
              <span class="visually-hidden">{t(`command_${command.kind}`)}</span>
              <bdi class="grow clip hint">{command.text.slice(0, 200)}</bdi>
            </button>
          );
        })}
      </div>
    </div>
  );
}
