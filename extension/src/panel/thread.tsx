import { ChevronRight, Layers, Play } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Badge, Banner, Button, eventText, Spinner, t } from "../ui";
import { Asking } from "./asking";
import { CitationView } from "./citation";
import type { Chat } from "./conversation";
import { sentCount } from "./draft";
import type { Steps } from "./folding";
import { Markdown } from "./markdown";
import { Ending, SubAgentEnding, Thinking, turning, UserMessage } from "./messages";
import { SummaryModelOffer } from "./model-offer";
import { OtherWays } from "./other-ways";
import { ReceiptCard } from "./receipt";
import { lastRunOf, mayBeMended, ShowMe } from "./routines/show-me";
import type { Item, Timeline } from "./timeline";
import { ToolCard } from "./tool-card";

// Only the end of a long conversation is drawn, a few items in each frame, so that it opens at once.
const PAGE_ITEMS = 60;
const FRAME_ITEMS = 3;
const NEAR_END_PX = 60;

export function Thread({ chat }: { chat: Chat }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [isTurned] = useState(() => placeOfTurned(chat.timeline) >= 0);
  useLayoutEffect(() => followEnd(scroller.current as HTMLElement, !isTurned), []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="thread" ref={scroller} role="log" aria-label={t("conversation")} tabIndex={0}>
      <div class="thread-items">
        <Items chat={chat} timeline={chat.timeline} />
        {chat.running.value && <Working chat={chat} />}
        {chat.timeline.steering.value.map((said) => (
          <UserMessage key={said.id} said={said} chat={chat} isWaiting />
        ))}
      </div>
    </div>
  );
}

const placeOfTurned = ({ drawn }: Timeline) =>
  drawn.value.findIndex((item) => item.kind === "user" && item.event.id === turning.to);

function Items({ chat, timeline }: { chat: Chat; timeline: Timeline }) {
  const items = timeline.drawn.value;
  // By key, since folding moves the items' places.
  const placeOf = (key: number) => items.findLastIndex((item) => item.key < key) + 1;
  const keyBefore = (place: number, count: number) => (place > count ? (items[place - count]?.key ?? 0) : 0);
  const [turned] = useState(() => placeOfTurned(timeline));
  const [wanted, setWanted] = useState(() => keyBefore(turned < 0 ? items.length : turned, PAGE_ITEMS));
  const [first, setFirst] = useState(() => (turned < 0 ? keyBefore(items.length, FRAME_ITEMS) : wanted));
  useEffect(() => setFirst(Math.max(keyBefore(placeOf(first), FRAME_ITEMS), wanted)), [first, wanted]);
  return (
    <>
      {placeOf(wanted) > 0 && (
        <Button kind="quiet" onClick={() => setWanted(keyBefore(placeOf(wanted), PAGE_ITEMS))}>
          {t("showEarlier")}
        </Button>
      )}
      {items.slice(placeOf(first)).map((item) => (
        <ItemView key={item.key} item={item} chat={chat} timeline={timeline} isLast={item === items.at(-1)} />
      ))}
    </>
  );
}

function ItemView({ item, chat, timeline, isLast }: { item: Item; chat: Chat; timeline: Timeline; isLast: boolean }) {
  switch (item.kind) {
    case "user":
      return <UserMessage said={item.event} chat={chat} />;
    case "text":
      return <Markdown text={item.text} givenUrls={timeline.givenUrls} />;
    case "thinking":
      return <Thinking text={item.text} />;
    case "notice":
      if (item.event.phrase?.code === "guided_other_ways") return <OtherWays text={eventText(item.event)} />;
      if (item.event.phrase?.code === "guided_point_at_it") return <OtherWays text={eventText(item.event)} isWatch />;
      // How a routine's run ended is its answer.
      return <p class={item.event.phrase?.code === "run_ending" ? "notice" : "notice hint"}>{eventText(item.event)}</p>;
    case "citation":
      return <CitationView citation={item.event} />;
    case "receipt":
      return <ReceiptCard receipt={item.receipt} chat={chat} />;
    case "steps":
      return <FoldedSteps steps={item.steps} />;
    case "tool":
      return (
        <>
          <ToolCard
            call={item.call}
            conversation={chat.id}
            stepsOf={(agent) => <Items chat={chat} timeline={agent} />}
          />
          {item.call.result.code === "model_absent" && <SummaryModelOffer />}
        </>
      );
    case "asking":
      return <Asking item={item} conversation={chat.id} />;
    case "ending":
      if (timeline !== chat.timeline) return <SubAgentEnding event={item.event} />;
      return (
        <>
          {isLast && !chat.running.value && (mayBeMended(item.event) || lastRunOf(chat) !== chat.id) && (
            <ShowMe conversation={lastRunOf(chat)} />
          )}
          <Ending item={item} chat={chat} isLast={isLast} />
        </>
      );
  }
}

function FoldedSteps({ steps: { folded, isOpen } }: { steps: Steps }) {
  const failures = [...folded.value].filter(({ state }) => state.value === "failed").length;
  return (
    <button
      type="button"
      class="folded hint"
      aria-expanded={isOpen.value}
      onClick={() => (isOpen.value = !isOpen.value)}
    >
      <Layers /> {t("stepsFolded", { count: folded.value.size })}
      {failures > 0 && <Badge tone="danger">{t("callsFailed", { count: failures })}</Badge>}
      <ChevronRight />
    </button>
  );
}

function Working({ chat }: { chat: Chat }) {
  const { timeline } = chat;
  const status = timeline.status.value;
  if (timeline.openAskings.value.length) return null; // it waits for the user
  if (timeline.pause.value === "held") {
    return (
      <Banner tone="info">
        <p>{t("pausedHint")}</p>
        <div class="row">
          <Button icon={Play} onClick={() => chat.setPaused(false)}>
            {t("continue")}
          </Button>
        </div>
      </Banner>
    );
  }
  const usual = t(timeline.pause.value === "pausing" ? "pausing" : "working");
  return (
    <div class="working">
      <div class="row nowrap hint">
        <Spinner /> <span>{status ? eventText(status) : usual}</span>
      </div>
      {status?.fraction != null && <progress aria-label={eventText(status)} value={status.fraction} />}
    </div>
  );
}

/** Keeps the end in view as the conversation grows, unless the user has scrolled up since they last sent. */
function followEnd(scroller: HTMLElement, startsAtEnd: boolean): () => void {
  let [isFollowing, lastTop] = [startsAtEnd, 0];
  const isNearEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
  scroller.addEventListener("scroll", () => {
    if (isNearEnd() || scroller.scrollTop < lastTop) isFollowing = isNearEnd();
    lastTop = scroller.scrollTop;
  });
  // A card that the user opens must not be pushed out of view by what it holds.
  const noteOpening = ({ target }: MouseEvent) => {
    if ((target as Element).closest("[aria-expanded=false]")) isFollowing = false;
  };
  scroller.addEventListener("click", noteOpening, { capture: true });
  const observer = new ResizeObserver(() => {
    isFollowing ||= isNearEnd();
    if (isFollowing) scroller.scrollTo(0, scroller.scrollHeight);
  });
  for (const box of [scroller, ...scroller.children]) observer.observe(box);
  const sentBefore = sentCount.value;
  const stopListening = sentCount.subscribe((count) => {
    if (count === sentBefore && !startsAtEnd) return;
    isFollowing = true;
    scroller.scrollTo(0, scroller.scrollHeight);
  });
  return () => {
    observer.disconnect();
    stopListening();
  };
}
