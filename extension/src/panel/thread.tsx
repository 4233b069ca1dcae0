import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Spinner, t } from "../ui";
import { Asking } from "./asking";
import { CitationView } from "./citation";
import type { Chat } from "./conversation";
import { Markdown } from "./markdown";
import { Ending, Thinking, UserMessage } from "./messages";
import { SummaryModelOffer } from "./model-offer";
import type { Item, Timeline } from "./timeline";
import { ToolCard } from "./tool-card";

// Only the end of a long conversation is drawn, a few items in each frame, so that it opens at once.
const PAGE_ITEMS = 60;
const FRAME_ITEMS = 3;
const NEAR_END_PX = 60;

export function Thread({ chat }: { chat: Chat }) {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => followEnd(scroller.current as HTMLElement), []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="thread" ref={scroller} role="log" aria-label={t("conversation")} tabIndex={0}>
      <div class="thread-items">
        <Items chat={chat} timeline={chat.timeline} />
        {chat.running.value && <Working timeline={chat.timeline} />}
      </div>
    </div>
  );
}

function Items({ chat, timeline }: { chat: Chat; timeline: Timeline }) {
  const count = timeline.count.value;
  const [wanted, setWanted] = useState(Math.max(count - PAGE_ITEMS, 0));
  const [first, setFirst] = useState(Math.max(count - FRAME_ITEMS, 0));
  useEffect(() => setFirst(Math.max(first - FRAME_ITEMS, wanted)), [first, wanted]);
  return (
    <>
      {wanted > 0 && (
        <Button kind="quiet" onClick={() => setWanted(Math.max(wanted - PAGE_ITEMS, 0))}>
          {t("showEarlier")}
        </Button>
      )}
      {timeline.items.slice(first).map((item, index) => (
        <ItemView
          key={first + index}
          item={item}
          chat={chat}
          timeline={timeline}
          isLast={first + index === count - 1}
        />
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
      return (
        <p class="notice hint" dir="auto">
          {item.message}
        </p>
      );
    case "citation":
      return <CitationView citation={item.event} />;
    case "tool":
      return (
        <>
          <ToolCard item={item} conversation={chat.id}>
            {item.agent && <Items chat={chat} timeline={item.agent} />}
          </ToolCard>
          {(item.finished.value?.result as { code?: string } | null)?.code === "model_absent" && <SummaryModelOffer />}
        </>
      );
    case "asking":
      return <Asking item={item} conversation={chat.id} />;
    case "ending":
      return timeline === chat.timeline ? <Ending item={item} chat={chat} isLast={isLast} /> : null;
  }
}

function Working({ timeline }: { timeline: Timeline }) {
  const status = timeline.status.value;
  return (
    <div class="working">
      <div class="row nowrap hint">
        <Spinner /> <span dir="auto">{status?.message ?? t("working")}</span>
      </div>
      {status?.fraction != null && <progress aria-label={status.message} value={status.fraction} />}
    </div>
  );
}

/** Keeps the end in view as the conversation grows, unless the user has scrolled up. */
function followEnd(scroller: HTMLElement): () => void {
  let [isFollowing, lastTop] = [true, 0];
  scroller.addEventListener("scroll", () => {
    const isNearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
    if (isNearEnd || scroller.scrollTop < lastTop) isFollowing = isNearEnd;
    lastTop = scroller.scrollTop;
  });
  const observer = new ResizeObserver(() => isFollowing && scroller.scrollTo(0, scroller.scrollHeight));
  for (const box of [scroller, ...scroller.children]) observer.observe(box);
  return () => observer.disconnect();
}
