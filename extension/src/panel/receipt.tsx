/** What a run changed, with Undo. */
import { Check, CircleHelp, FileText, PanelTop, Pencil, ReceiptText, Send, Terminal, Undo2, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { ChangedField, ReceiptItem } from "../protocol";
import { Badge, Button, phraseText, t, toastError } from "../ui";
import type { Chat } from "./conversation";
import { KeepOffer } from "./routines/keep-offer";
import type { ReceiptView } from "./timeline";

const FIRST_ITEMS = 5;
const MORE_ITEMS = 100;
const OPEN_FIELDS = 3;
const KINDS = { sent: Send, edited: Pencil, file: FileText, tab: PanelTop, command: Terminal };
const OUTCOMES = { succeeded: Check, failed: X, unknown: CircleHelp };

export function ReceiptCard({ receipt, chat }: { receipt: ReceiptView; chat: Chat }) {
  const [limit, setLimit] = useState(FIRST_ITEMS);
  const [items, undone] = [receipt.items.value, receipt.undone.value];
  const canUndo = (item: ReceiptItem) => item.can_undo && !undone.has(item.id);
  const undo = (chosen: string[] | null) =>
    askHost("chat.undo", { conversation: chat.id, receipt: receipt.id, items: chosen }).catch(toastError);
  // What went wrong must not be hidden below the fold.
  const shown = items.filter((item, at) => at < limit || (item.outcome !== "succeeded" && at < limit + MORE_ITEMS));
  const title = t(receipt.isOfUndo ? "receiptOfUndo" : "receipt");
  if (!items.length) return null;
  return (
    <section class="receipt" aria-label={title}>
      <header class="row nowrap">
        <ReceiptText />
        <h2 class="grow">{title}</h2>
        {items.some(canUndo) && (
          <Button icon={Undo2} idle={chat.running.value} onClick={() => undo(null)}>
            {t(items.length > 1 ? "undoAll" : "undo")}
          </Button>
        )}
      </header>
      <ul>
        {shown.map((item) => (
          <Item key={item.id} item={item} isUndone={undone.has(item.id)}>
            {items.length > 1 && canUndo(item) && (
              <Button kind="quiet" idle={chat.running.value} onClick={() => undo([item.id])}>
                {t("undo")}
              </Button>
            )}
          </Item>
        ))}
      </ul>
      {shown.length < items.length && (
        <Button kind="quiet" onClick={() => setLimit(limit + MORE_ITEMS)}>
          {t("receiptMore", { count: items.length - shown.length })}
        </Button>
      )}
      <KeepOffer receipt={receipt} chat={chat} />
    </section>
  );
}

function Item({ item, isUndone, children }: { item: ReceiptItem; isUndone: boolean; children: ComponentChildren }) {
  const [Kind, Outcome] = [KINDS[item.kind], OUTCOMES[item.outcome]];
  const { fields } = item;
  return (
    <li data-kind={item.kind} data-outcome={item.outcome}>
      <div class="row nowrap">
        <Kind />
        <bdi class="grow clip receipt-subject" title={item.subject}>
          {item.subject}
        </bdi>
        {isUndone ? <Badge tone="success">{t("undone")}</Badge> : children}
        <Outcome class="receipt-outcome" />
        <span class="visually-hidden">{t(`receipt_${item.outcome}`)}</span>
      </div>
      <p>{phraseText(item.phrase) || item.summary}</p>
      {fields.length > OPEN_FIELDS ? (
        <details>
          <summary class="hint">{t("receiptDetails", { count: fields.length })}</summary>
          <Fields fields={fields} />
        </details>
      ) : (
        fields.length > 0 && <Fields fields={fields} />
      )}
    </li>
  );
}

function Fields({ fields }: { fields: ChangedField[] }) {
  return (
    <dl>
      {fields.map(({ label, before, after }, at) => (
        <div key={at}>
          <dt>
            <bdi>{label}</bdi>
          </dt>
          <dd>
            {before && <del dir="auto">{before}</del>} {after && <ins dir="auto">{after}</ins>}
          </dd>
        </div>
      ))}
    </dl>
  );
}
