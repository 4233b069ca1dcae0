/** Questions and approvals. */
import { signal } from "@preact/signals";
import { Hand, MessageCircleQuestion, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-preact";
import { askHost } from "../bridge/client";
import type { Approval, Concern, Correction, Question } from "../protocol";
import { Button, CodeBlock, hasText, phraseText, t, toastError } from "../ui";
import { concernInWords, sourceInWords } from "../ui/grants";
import { begunAnswer, changeAnswer, wholeAnswer } from "./answers";
import { answeredByDraft, isDraftEmpty, send } from "./draft";
import { DraftCard } from "./draft-card";
import { ProposalCard } from "./proposal";
import { Fields, ReviewCard, revealed, TableCard } from "./review";
import type { AskingItem } from "./timeline";

type Reply = (answer: string) => void;

const TOLD_BY_A_DRAFT = ["form", "inputs", "act", "routine"];
const DOUBLE_CLICK_MS = 500;

/** Right after an answer, since the next card may slide under the pointer before a double click's second half. */
const isPaused = signal(false);

export function Asking({ item: { event, closed }, conversation }: { item: AskingItem; conversation: string }) {
  function reply(answer: string, corrections: Correction[] = []): void {
    isPaused.value = true;
    setTimeout(() => (isPaused.value = false), DOUBLE_CLICK_MS);
    askHost("chat.answer", { conversation, id: event.id, answer, corrections }).catch(toastError);
  }
  if (closed.value) return <Closed event={event} answer={closed.value.answer} />;
  if (event.type === "approval" && event.proposal)
    return <ProposalCard proposal={event.proposal} isPaused={isPaused.value} reply={reply} />;
  if (event.type === "approval" && event.review && isDraft(event)) {
    const warnings = event.concerns.filter(({ kind }) => !TOLD_BY_A_DRAFT.includes(kind)).map(worded);
    return (
      <DraftCard approval={event} review={event.review} warnings={warnings} isPaused={isPaused.value} reply={reply} />
    );
  }
  if (event.type === "question" && typeof event.tab_id === "number")
    return <HandOverCard question={event} tabId={event.tab_id} reply={reply} />;
  return event.type === "approval" ? (
    <ApprovalCard approval={event} reply={reply} />
  ) : (
    <QuestionCard question={event} reply={reply} />
  );
}

/** A form that changed after its card comes again as an ordinary approval, which has no `fill`. */
const isDraft = ({ concerns: [first], choices }: Approval) =>
  choices.includes("fill") || first?.kind === "tabs" || first?.kind === "inputs";

const worded = ({ kind, subject, sources = [], consequence }: Concern) =>
  consequence
    ? t(`consequence_${consequence}`, { subject })
    : concernInWords(kind, subject, sources.map(sourceInWords).join(", "));

function labelOf(choice: string, { lasts_for_script, concerns }: Approval): string {
  if (choice === "once" && lasts_for_script) return t("choiceForScript");
  const isForControl = concerns.some(({ control }) => control) && hasText(`controlChoice_${choice}`);
  return t(isForControl ? `controlChoice_${choice}` : `choice_${choice}`);
}

/** The page's own words come first. The call and a script's code are then behind a disclosure. */
function Subject({ approval: { tool, detail, summary, review, table, upcoming = [] } }: { approval: Approval }) {
  const whole = <CodeBlock text={`${tool}\n${revealed(detail)}`} />;
  if (!review && !summary) return whole;
  return (
    <>
      {review ? <ReviewCard review={review} /> : <CodeBlock text={`${tool}\n${revealed(summary ?? "")}`} />}
      {upcoming.length > 0 && (
        <div class="review">
          <p class="hint">{t("reviewUpcoming")}</p>
          <Fields fields={upcoming} />
        </div>
      )}
      {table && <TableCard table={table} />}
      <details>
        <summary>{t(summary ? "showCode" : "showCall")}</summary>
        {whole}
      </details>
    </>
  );
}

function ApprovalCard({ approval, reply }: { approval: Approval; reply: Reply }) {
  return (
    <section class="asking approval" aria-label={t("approvalTitle")}>
      <h2>
        <ShieldQuestion /> {t("approvalTitle")}
      </h2>
      <ul>
        {approval.concerns.map((concern) => (
          <li key={worded(concern)}>
            {worded(concern)}
            {concern.unsandboxed && <p class="hint">{t(`unsandboxed_${concern.unsandboxed}`)}</p>}
          </li>
        ))}
      </ul>
      <Subject approval={approval} />
      <div class="row">
        {approval.choices.map((choice) => (
          <Button
            key={choice}
            kind={choice === approval.suggested ? "primary" : "plain"}
            disabled={isPaused.value}
            value={choice}
            onClick={() => reply(choice)}
          >
            {labelOf(choice, approval)}
          </Button>
        ))}
      </div>
    </section>
  );
}

const questionText = ({ question, phrase }: Question) => (phrase && phraseText(phrase)) || question;

function HandOverCard({ question, tabId, reply }: { question: Question; tabId: number; reply: Reply }) {
  async function showTab() {
    const tab = await chrome.tabs.update(tabId, { active: true });
    if (tab) await chrome.windows.update(tab.windowId, { focused: true });
  }
  return (
    <section class="asking question hand-over" aria-label={questionText(question)}>
      <h2>
        <Hand />
        <span dir="auto">{questionText(question)}</span>
      </h2>
      <p class="hint">{t("handOverHint")}</p>
      <div class="row">
        <Button kind="primary" disabled={isPaused.value} onClick={() => reply("done")}>
          {t("done")}
        </Button>
        <Button disabled={isPaused.value} onClick={() => reply("skip")}>
          {t("skip")}
        </Button>
        <Button kind="quiet" onClick={() => showTab().catch(toastError)}>
          {t("tool_activate_tab")}
        </Button>
      </div>
    </section>
  );
}

function QuestionCard({ question: asked, reply }: { question: Question; reply: Reply }) {
  const { question, options = [], multiple } = asked;
  const { chosen, typed } = begunAnswer(asked);
  function toggle(toggled: string) {
    const before = begunAnswer(asked).chosen;
    changeAnswer(asked, { chosen: options.filter((option) => before.includes(option) !== (option === toggled)) });
  }
  function submit(event: Event) {
    event.preventDefault();
    if (answeredByDraft.value === asked && !isDraftEmpty.value) send().catch(toastError);
    else if (wholeAnswer(asked, "")) reply(wholeAnswer(asked, ""));
  }
  return (
    <form class="asking question" aria-label={question} onSubmit={submit}>
      <h2>
        <MessageCircleQuestion />
        <span dir="auto">{question}</span>
      </h2>
      {options.map((option) =>
        multiple ? (
          <label key={option} class="option">
            <input type="checkbox" checked={chosen.includes(option)} onChange={() => toggle(option)} />{" "}
            <bdi>{option}</bdi>
          </label>
        ) : (
          <button key={option} type="button" class="option" disabled={isPaused.value} onClick={() => reply(option)}>
            <bdi>{option}</bdi>
          </button>
        ),
      )}
      <div class="row nowrap">
        <input
          class="input"
          dir={typed ? "auto" : undefined}
          aria-label={t("ownAnswer")}
          placeholder={t("ownAnswer")}
          value={typed}
          onInput={(event) => changeAnswer(asked, { typed: event.currentTarget.value })}
        />
        <Button type="submit" kind="primary">
          {t("answer")}
        </Button>
      </div>
    </form>
  );
}

function inWords(answer: string | null, event: Question | Approval): string {
  if (answer === null) return t("unanswered");
  if (event.type === "approval" && event.proposal)
    return t(answer === "deny" ? "proposalDeclined" : "proposalConfirmed");
  if (event.type === "approval") return labelOf(answer, event);
  if (typeof event.tab_id === "number" && (answer === "done" || answer === "skip")) return t(answer);
  try {
    return event.multiple ? JSON.parse(answer).join(", ") : answer;
  } catch {
    return answer; // typed in the message box
  }
}

function asked(approval: Approval): string {
  const { concerns, review } = approval;
  const told = isDraft(approval) ? concerns.slice(0, 1) : concerns;
  return [...told.map(worded), review?.control, review?.context?.split(" · ")[0]].filter(Boolean).join(" · ");
}

function Closed({ event, answer }: { event: Question | Approval; answer: string | null }) {
  const isQuestion = event.type === "question";
  const Icon = isQuestion ? MessageCircleQuestion : answer && answer !== "deny" ? ShieldCheck : ShieldX;
  return (
    <p class="answered hint">
      <Icon />
      <span>
        <bdi>{isQuestion ? questionText(event) : asked(event)}</bdi>{" "}
        <strong dir="auto">{inWords(answer, event)}</strong>
      </span>
    </p>
  );
}
