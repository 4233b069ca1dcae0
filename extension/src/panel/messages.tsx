import type { Signal } from "@preact/signals";
import { Brain, FileText, Globe, Pencil, Play, RotateCcw } from "lucide-preact";
import { askHost } from "../bridge/client";
import type { UserSaid } from "../protocol";
import { Banner, Button, CopyButton, IconButton, t, toastError } from "../ui";
import type { Chat } from "./conversation";
import { edit, resend } from "./draft";
import { ModelOffer } from "./model-offer";
import type { Item } from "./timeline";

export function UserMessage({ said, chat }: { said: UserSaid; chat: Chat }) {
  return (
    <div class="user-message">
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
        {said.images.map((image) => (
          <img key={image} class="thumbnail" src={image} alt={t("pastedImage")} />
        ))}
      </div>
      {said.text && <p class="bubble">{said.text}</p>}
      <div class="message-actions">
        <CopyButton text={said.text} />
        <IconButton icon={Pencil} label={t("edit")} disabled={chat.running.value} onClick={() => edit(said)} />
      </div>
    </div>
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

export function Ending({
  item,
  chat,
  isLast,
}: {
  item: Extract<Item, { kind: "ending" }>;
  chat: Chat;
  isLast: boolean;
}) {
  const { event, sources } = item;
  const isOpen = isLast && !chat.running.value;
  const asked = chat.timeline.items.findLast((one) => one.kind === "user");
  async function goOn() {
    chat.running.value = true;
    await askHost("chat.resume", { conversation: chat.id }).catch((error) => {
      chat.running.value = false;
      toastError(error);
    });
  }
  const resume = isOpen && (
    <div class="row">
      <Button icon={Play} onClick={goOn}>
        {t(event.type === "error" ? "resume" : "continue")}
      </Button>
    </div>
  );
  if (event.type === "error" && event.code === "model_absent") return isOpen ? <ModelOffer>{resume}</ModelOffer> : null;
  if (event.type === "error" || event.reason !== "finished") {
    return (
      <Banner tone={event.type === "error" ? "danger" : "info"}>
        <p dir="auto">{event.type === "error" ? event.message : t(`ended_${event.reason}`)}</p>
        {resume}
      </Banner>
    );
  }
  return (
    <div class="ending">
      <CopyButton text={event.text} />
      {isOpen && asked && (
        <IconButton icon={RotateCcw} label={t("retry")} onClick={() => resend(asked.event).catch(toastError)} />
      )}
      {sources.map(({ url, title }) => (
        <a key={url} class="chip source" href={url} title={url} target="_blank" rel="noreferrer">
          <Globe /> <bdi class="clip">{title || new URL(url).host}</bdi>
        </a>
      ))}
    </div>
  );
}
