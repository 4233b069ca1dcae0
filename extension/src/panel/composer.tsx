import { batch } from "@preact/signals";
import { ArrowUp, AtSign, Pause, Play, Square } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { ConversationView } from "../protocol";
import { formatCount, IconButton, t, toastError } from "../ui";
import { Attachments, attachFiles } from "./attachments";
import { activeCommand, Commands, chooseActiveCommand, pressInCommands } from "./commands";
import type { Chat } from "./conversation";
import { cancelEdit, change, draft, isDraftEmpty, send } from "./draft";
import { activeLine, listed, Mentions, noteCaret, pressInList } from "./mentions";
import { ModelSwitch } from "./model-switch";
import { noteTyping } from "./warming";

const MODES = ["read", "ask", "auto"] as const;
// The key code of a press that an input method takes.
const COMPOSING = 229;

export function Composer({ chat }: { chat: Chat }) {
  const { text, replaces } = draft.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const isListing = listed.value.length > 0;
  const [list, active] = isListing ? ["mention", activeLine.value] : ["command", activeCommand.value];
  const placeholder = t(placeholderOf(chat));
  const isEmpty = isDraftEmpty.value;
  const stop = () => askHost("chat.stop", { conversation: chat.id }).catch(toastError);
  // Enter can come before the last letter has been drawn.
  const submit = () => isDraftEmpty.value || chooseActiveCommand() || send().catch(toastError);

  useEffect(() => box.current?.focus(), [chat.id, replaces]);
  useLayoutEffect(() => noteCaret(undefined), [replaces]);
  useLayoutEffect(() => {
    box.current?.style.setProperty("block-size", "0");
    box.current?.style.setProperty("block-size", `${box.current.scrollHeight}px`);
  }, [text, placeholder]);

  useEffect(() => {
    function onEscape(event: KeyboardEvent) {
      const isTaken = event.defaultPrevented || event.isComposing || event.keyCode === COMPOSING;
      if (event.key !== "Escape" || event.repeat || isTaken) return;
      if (!document.querySelector("dialog[open], :popover-open")) void (draft.value.replaces ? cancelEdit() : stop());
    }
    addEventListener("keydown", onEscape);
    return () => removeEventListener("keydown", onEscape);
  }, [chat.id]);

  function write(next: string, caret = next.length) {
    batch(() => {
      change({ text: next });
      noteCaret(caret);
    });
    box.current?.focus();
    noteTyping();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    if (pressInList(event, event.currentTarget as HTMLTextAreaElement) || pressInCommands(event))
      event.preventDefault();
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      void submit();
    }
  }

  function takeFiles(event: Event, transfer: DataTransfer | null) {
    // A spreadsheet puts a picture of its cells beside their text.
    if (!transfer?.files.length || (event.type === "paste" && transfer.getData("text/plain"))) return;
    event.preventDefault();
    attachFiles([...transfer.files]).catch(toastError);
  }

  return (
    <div class="composer">
      {isListing ? <Mentions box={box} /> : <Commands />}
      <Attachments />
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label={t("message")}
        aria-controls={isListing || active !== undefined ? `${list}s` : undefined}
        aria-activedescendant={active !== undefined ? `${list}-${active}` : undefined}
        placeholder={placeholder}
        onInput={(event) => write(event.currentTarget.value, event.currentTarget.selectionStart)}
        onKeyDown={onKeyDown}
        onPaste={(event) => takeFiles(event, event.clipboardData)}
        onDrop={(event) => takeFiles(event, event.dataTransfer)}
      />
      <div class="composer-bar">
        <IconButton icon={AtSign} label={t("attach")} onClick={() => write(`${text.trimEnd()} @`.trimStart())} />
        <ModeSwitch chat={chat} />
        <ModelSwitch />
        <Tokens chat={chat} />
        {chat.running.value && <PauseSwitch chat={chat} />}
        {chat.running.value && <IconButton class="icon-button stop" icon={Square} label={t("stop")} onClick={stop} />}
        {!(chat.running.value && isEmpty) && (
          <IconButton class="icon-button send" icon={ArrowUp} label={t("send")} disabled={isEmpty} onClick={submit} />
        )}
      </div>
    </div>
  );
}

function placeholderOf({ timeline, running }: Chat): string {
  if (timeline.openAskings.value.some(({ event }) => event.type === "question")) return "answerPlaceholder";
  return running.value ? "steerPlaceholder" : "messagePlaceholder";
}

function PauseSwitch({ chat }: { chat: Chat }) {
  const isPaused = chat.timeline.pause.value !== "continued";
  const [icon, label] = isPaused ? [Play, t("continue")] : [Pause, t("pause")];
  return <IconButton icon={icon} label={label} onClick={() => chat.setPaused(!isPaused)} />;
}

function Tokens({ chat }: { chat: Chat }) {
  const count = chat.timeline.tokens.value;
  return <span class="tokens grow clip hint">{count > 0 && t("tokensUsed", { count: formatCount(count) })}</span>;
}

function ModeSwitch({ chat }: { chat: Chat }) {
  function setMode(select: HTMLSelectElement) {
    askHost("chat.mode", { conversation: chat.id, mode: select.value as ConversationView["mode"] }).catch((error) => {
      select.value = chat.mode.value;
      toastError(error);
    });
  }
  return (
    <select
      class="pill"
      name="mode"
      aria-label={t("mode")}
      title={t(`mode_${chat.mode.value}_hint`)}
      value={chat.mode.value}
      onChange={(event) => setMode(event.currentTarget)}
    >
      {MODES.map((mode) => (
        <option key={mode} value={mode}>
          {t(`mode_${mode}`)}
        </option>
      ))}
    </select>
  );
}
