import type { Signal } from "@preact/signals";
import { Brain, ChevronLeft, ChevronRight, FileText, Globe, Pencil, Play, RotateCcw } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { Done, Failed, UserSaid } from "../protocol";
import { Banner, Button, CopyButton, eventText, IconButton, t, toastError } from "../ui";
import type { Chat } from "./conversation";
import { edit, resend } from "./draft";
import { ModelOffer } from "./model-offer";
import { modelDialog } from "./model-switch";
import { ConfirmRun } from "./routines/confirm";
import { lastRunOf } from "./routines/show-me";
import type { Item } from "./timeline";

const MENDED_IN_MODEL_FORM = ["model_key", "model_name", "model_address", "model_unreachable", "model_quota"];

export function UserMessage({ said, chat, isWaiting }: { said: UserSaid; chat: Chat; isWaiting?: boolean }) {
  return (
    <div class={isWaiting ? "user-message waiting" : "user-message"}>
      <div class="chips">
        {said.tabs.map(({ id, title, url }) => (
          <span key={id} class="chip" title={url}>
            <Globe /> <bdi class="clip">{title || url}</bdi>
          </span>
        ))}
        {said.files.map((path) => (
          <span key={path} class="chip">
            <FileText /> <bdi class="clip">{path}</bdi>
          </span>
        ))}
        {said.images.map((image, index) => (
          <img key={index} class="thumbnail" src={image} alt={t("pastedImage")} />
        ))}
      </div>
      {said.text && <p class="bubble">{said.text}</p>}
      {isWaiting ? (
        <span class="hint">{t("notReadYet")}</span>
      ) : (
        <div class="message-actions">
          <CopyButton text={said.text} />
          <IconButton icon={Pencil} label={t("edit")} disabled={chat.running.value} onClick={() => edit(said)} />
          <Versions shown={said.id} chat={chat} />
        </div>
      )}
    </div>
  );
}

/** The chat is drawn anew for a version that the user turns to, and its arrows must stay where they were. */
export const turning: { to?: string; top: number } = { top: 0 };

function Versions({ shown, chat }: { shown: string; chat: Chat }) {
  const holder = useRef<HTMLSpanElement>(null);
  useEffect(() => {
    if (shown !== turning.to || !holder.current) return;
    turning.to = undefined;
    holder.current.closest(".thread")?.scrollBy(0, holder.current.getBoundingClientRect().top - turning.top);
    holder.current.querySelector<HTMLElement>("button:enabled")?.focus();
  }, []);
  const all = chat.versions[shown];
  if (!all) return null;
  const index = all.indexOf(shown);
  const turnTo = (message: string | undefined) => ({
    disabled: !message || chat.running.value,
    onClick() {
      Object.assign(turning, { to: message, top: holder.current?.getBoundingClientRect().top ?? 0 });
      if (message) askHost("chat.switch_version", { conversation: chat.id, message }).catch(toastError);
    },
  });
  return (
    <span class="versions hint" ref={holder}>
      <IconButton icon={ChevronLeft} label={t("earlierVersion")} {...turnTo(all[index - 1])} />
      {t("versionOf", { number: index + 1, count: all.length })}
      <IconButton icon={ChevronRight} label={t("laterVersion")} {...turnTo(all[index + 1])} />
    </span>
  );
}

export function Thinking({ text }: { text: Signal<string> }) {
  return (
    <details class="thinking hint">
      <summary>
        <Brain /> {t("thinking")}
      </summary>
      <p>{text}</p>
    </details>
  );
}

export function SubAgentEnding({ event }: { event: Done | Failed }) {
  if (event.type === "done" && event.reason === "finished") return null;
  return <EndedEarly event={event} />;
}

function EndedEarly({ event, children }: { event: Done | Failed; children?: ComponentChildren }) {
  return (
    <Banner tone={event.type === "error" ? "danger" : "info"}>
      <p>{event.type === "error" ? eventText(event) : t(`ended_${event.reason}`)}</p>
      {children}
    </Banner>
  );
}

export function Ending({
  item,
  chat,
  isLast,
}: {
  item: Extract<Item, { kind: "ending" }>;
  chat: Chat;
  isLast: boolean;
}) {
  const { event, sources, answer } = item;
  const isOpen = isLast && !chat.running.value;
  const asked = isOpen && chat.timeline.items.findLast((one) => one.kind === "user");
  const isRetrying = useRef(false);
  const goOn = () => askHost("chat.resume", { conversation: chat.id }).catch(toastError);
  function retry(said: UserSaid) {
    if (isRetrying.current) return; // a double click
    isRetrying.current = true;
    resend(said).catch((error) => {
      isRetrying.current = false;
      toastError(error);
    });
  }
  const resume = isOpen && (
    <div class="row">
      <Button icon={Play} onClick={goOn}>
        {t(event.type === "error" ? "resume" : "continue")}
      </Button>
      {event.type === "error" && MENDED_IN_MODEL_FORM.includes(event.code) && (
        <Button name="mend-model" onClick={() => (modelDialog.value = event.code === "model_key" ? "key" : "open")}>
          {t(event.code === "model_key" ? "enterKey" : "changeModel")}
        </Button>
      )}
    </div>
  );
  if (event.type === "error" && event.code === "model_absent") return isOpen ? <ModelOffer>{resume}</ModelOffer> : null;
  if (event.type === "error" || event.reason !== "finished") return <EndedEarly event={event}>{resume}</EndedEarly>;
  if (event.outcome === "unknown" && isOpen) {
    return (
      <Banner tone="warning">
        <p>{t("confirmHint")}</p>
        <ConfirmRun conversation={lastRunOf(chat)} />
      </Banner>
    );
  }
  // Retry would give a routine's request to the model.
  if (event.outcome || chat.timeline.isUndo(item)) return null;
  return (
    <div class="ending">
      <CopyButton text={answer || event.text} />
      {asked && <IconButton icon={RotateCcw} label={t("retry")} onClick={() => retry(asked.event)} />}
      {sources.map(({ url, title }) => (
        <a key={url} class="chip source" href={url} title={url} target="_blank" rel="noreferrer">
          <Globe /> <bdi class="clip">{title || new URL(url).host}</bdi>
        </a>
      ))}
    </div>
  );
}
