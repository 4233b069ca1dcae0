import "./styles/panel.css";
import "./styles/thread.css";
import "./styles/markdown.css";
import { ArrowLeft, Settings, SquarePen } from "lucide-preact";
import { hostStatus } from "../bridge/client";
import { Banner, Button, IconButton, Loading, t, toastError } from "../ui";
import { Trouble } from "../ui/trouble";
import { Composer } from "./composer";
import { chat, openChat, startNewChat, waiting } from "./conversation";
import { ChatMenu } from "./menu";
import { currentView, views } from "./registry";
import { QuickRun } from "./routines/quick-run";
import { isRecording } from "./routines/record";
import { Recording } from "./routines/recording";
import { Tasks } from "./tasks";
import { Thread } from "./thread";
import { Welcome } from "./welcome";

export function Panel() {
  const view = views.find(({ id }) => id === currentView.value);
  const show = (id: string) => () => (currentView.value = id);
  return (
    <div class="panel">
      <header class="panel-head">
        {view ? (
          <IconButton icon={ArrowLeft} label={t("backToChat")} onClick={show("chat")} />
        ) : (
          <img src="icons/icon.svg" alt="" />
        )}
        <h1 class="grow clip" dir="auto">
          {view ? t(view.title) : chat.value?.title.value || "Tabwright"}
        </h1>
        <IconButton icon={SquarePen} label={t("newChat")} onClick={() => startNewChat().catch(toastError)} />
        {views.map(({ id, icon, title }) => (
          <IconButton key={id} icon={icon} label={t(title)} aria-pressed={id === view?.id} onClick={show(id)} />
        ))}
        <IconButton icon={Settings} label={t("settings")} onClick={() => chrome.runtime.openOptionsPage()} />
        {!view && chat.value?.hasItems.value && <ChatMenu conversation={chat.value.summary()} />}
      </header>
      <main class="panel-main">
        <div class="panel-notices">
          <Trouble />
          <WaitingElsewhere />
        </div>
        {isRecording.value ? (
          <div class="panel-view">
            <Recording />
          </div>
        ) : view ? (
          <div class="panel-view">
            <view.view />
          </div>
        ) : (
          <ChatView />
        )}
      </main>
    </div>
  );
}

function ChatView() {
  const current = chat.value;
  if (!current) return hostStatus.value.state === "connecting" ? <Loading /> : null;
  return (
    <>
      {current.hasItems.value ? <Thread key={current.key} chat={current} /> : <Welcome />}
      <div class="panel-foot">
        <Tasks tasks={current.timeline.tasks.value} />
        <QuickRun />
        <Composer chat={current} />
      </div>
    </>
  );
}

function WaitingElsewhere() {
  const other = waiting.value.find(({ id }) => id !== chat.value?.id || currentView.value !== "chat");
  if (!other) return null;
  return (
    <Banner tone="info">
      <div class="row nowrap">
        <span class="grow">{t("waitingElsewhere", { title: other.title })}</span>
        <Button onClick={() => openChat(other.id).catch(toastError)}>{t("open")}</Button>
      </div>
    </Banner>
  );
}
