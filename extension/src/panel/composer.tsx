import { ArrowUp, AtSign, ChevronDown, Square } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { ConversationView } from "../protocol";
import { Dialog, formatCount, IconButton, settings, t, toastError } from "../ui";
import { ModelForm } from "../ui/model-form";
import { Attachments, attachFiles } from "./attachments";
import type { Chat } from "./conversation";
import { change, draft, isDraftEmpty, send } from "./draft";
import { MENTION, type Mention, Mentions, useMentions } from "./mentions";
import { noteTyping } from "./warming";

const MODES = ["read", "ask", "auto"] as const;
// The key code of a press that an input method takes.
const COMPOSING = 229;

export function Composer({ chat }: { chat: Chat }) {
  const { text, replaces } = draft.value;
  const box = useRef<HTMLTextAreaElement>(null);
  const [active, setActive] = useState(0);
  const [isDismissed, setDismissed] = useState(false);
  const mentions = useMentions(isDismissed ? undefined : text.match(MENTION)?.[1]);
  const isEmpty = isDraftEmpty.value;
  const stop = () => askHost("chat.stop", { conversation: chat.id }).catch(toastError);
  // Enter can come before the last letter has been drawn.
  const submit = () => isDraftEmpty.value || send().catch(toastError);

  useEffect(() => box.current?.focus(), [chat.id, replaces]);
  useLayoutEffect(() => {
    box.current?.style.setProperty("block-size", "0");
    box.current?.style.setProperty("block-size", `${box.current.scrollHeight}px`);
  }, [text]);

  function write(next: string) {
    change({ text: next });
    setActive(0);
    setDismissed(false);
    box.current?.focus();
    noteTyping();
  }

  function choose(mention: Mention) {
    mention.attach();
    write(text.replace(MENTION, ""));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing || event.keyCode === COMPOSING) return;
    const [mention, step] = [mentions[active], { ArrowDown: 1, ArrowUp: mentions.length - 1 }[event.key]];
    if (mention && step !== undefined) setActive((active + step) % mentions.length);
    else if (mention && (event.key === "Enter" || event.key === "Tab")) choose(mention);
    else if (event.key === "Escape") void (mention ? setDismissed(true) : stop());
    else if (event.key === "Enter" && !event.shiftKey) void submit();
    else return;
    event.preventDefault();
  }

  function takeFiles(event: Event, transfer: DataTransfer | null) {
    // A spreadsheet puts a picture of its cells beside their text.
    if (!transfer?.files.length || (event.type === "paste" && transfer.getData("text/plain"))) return;
    event.preventDefault();
    attachFiles([...transfer.files]).catch(toastError);
  }

  return (
    <div class="composer">
      {mentions.length > 0 && <Mentions mentions={mentions} active={active} choose={choose} />}
      <Attachments />
      <textarea
        ref={box}
        rows={1}
        value={text}
        aria-label={t("message")}
        aria-controls={mentions.length ? "mentions" : undefined}
        aria-activedescendant={mentions.length ? `mention-${active}` : undefined}
        placeholder={t(chat.running.value ? "steerPlaceholder" : "messagePlaceholder")}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => takeFiles(event, event.clipboardData)}
        onDrop={(event) => takeFiles(event, event.dataTransfer)}
      />
      <div class="composer-bar">
        <IconButton icon={AtSign} label={t("attach")} onClick={() => write(`${text.trimEnd()} @`.trimStart())} />
        <ModeSwitch chat={chat} />
        <ModelSwitch />
        <Tokens chat={chat} />
        {chat.running.value && <IconButton class="icon-button stop" icon={Square} label={t("stop")} onClick={stop} />}
        {!(chat.running.value && isEmpty) && (
          <IconButton class="icon-button send" icon={ArrowUp} label={t("send")} disabled={isEmpty} onClick={submit} />
        )}
      </div>
    </div>
  );
}

function Tokens({ chat }: { chat: Chat }) {
  const count = chat.timeline.tokens.value;
  return <span class="tokens grow clip hint">{count > 0 && t("tokensUsed", { count: formatCount(count) })}</span>;
}

function ModeSwitch({ chat }: { chat: Chat }) {
  async function setMode(mode: ConversationView["mode"]) {
    await askHost("chat.mode", { conversation: chat.id, mode });
    chat.mode.value = mode;
  }
  return (
    <select
      class="pill"
      name="mode"
      aria-label={t("mode")}
      title={t(`mode_${chat.mode.value}_hint`)}
      value={chat.mode.value}
      onChange={(event) => setMode(event.currentTarget.value as never).catch(toastError)}
    >
      {MODES.map((mode) => (
        <option key={mode} value={mode}>
          {t(`mode_${mode}`)}
        </option>
      ))}
    </select>
  );
}

function ModelSwitch() {
  const [isOpen, setOpen] = useState(false);
  const model = settings.value?.model;
  return (
    <>
      <button type="button" class="pill model-switch" title={t("model")} onClick={() => setOpen(true)}>
        <bdi class="clip">
          {model?.name?.split("/").at(-1) ?? t(`provider_${model?.provider.replace("-", "_") ?? "local"}`)}
        </bdi>{" "}
        <ChevronDown />
      </button>
      {isOpen && (
        <Dialog title={t("model")} onClose={() => setOpen(false)}>
          <ModelForm />
        </Dialog>
      )}
    </>
  );
}
