/** What a control would send, in the page's own words, and the table that a script works from. */
import type { Review, ReviewField, TablePreview } from "../protocol";
import { t } from "../ui";

// A few hidden fields are often the amount or the recipient. Many are the page's own bookkeeping.
const MAX_OPEN_HIDDEN = 3;

/** Nothing in it may be invisible, or reorder what the user reads. */
export const revealed = (text: string) =>
  text
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\u200b]/gu, (one) => `\\u{${one.charCodeAt(0).toString(16)}}`)
    .replace(/\n\s*\n(\s*\n)+/g, "\n\n");

export function ReviewCard({ review }: { review: Review }) {
  const { control, context, fields = [], beside = [], question, request } = review;
  const hidden = fields.filter(({ is_hidden }) => is_hidden);
  const isOpen = ({ is_hidden, value }: ReviewField) => (is_hidden ? hidden.length <= MAX_OPEN_HIDDEN : value !== "");
  const others = fields.filter((field) => !isOpen(field));
  return (
    <div class="review">
      {(control || context) && (
        <p class="review-title">
          {control && <bdi class="review-control">{revealed(control)}</bdi>}
          {context && <bdi>{revealed(context)}</bdi>}
        </p>
      )}
      {beside.map((line) => (
        <p key={line} dir="auto">
          {revealed(line)}
        </p>
      ))}
      <Fields fields={fields.filter(isOpen)} />
      {others.length > 0 && (
        <details>
          <summary>{t("reviewOtherFields", { count: others.length })}</summary>
          <Fields fields={others} />
        </details>
      )}
      {question && (
        <p>
          <span class="hint">{t("reviewQuestion")}</span> <bdi class="review-question">{revealed(question)}</bdi>
        </p>
      )}
      {request && <code dir="ltr">{revealed(request)}</code>}
    </div>
  );
}

export function Fields({ fields }: { fields: ReviewField[] }) {
  if (!fields.length) return null;
  return (
    <dl class="review-fields">
      {fields.map(({ label, value, is_hidden }, index) => (
        <div key={index} class={is_hidden ? "hint" : undefined}>
          <dt>
            <bdi>{revealed(label)}</bdi>
          </dt>
          <dd>
            <bdi>{revealed(value) || "–"}</bdi>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function TableCard({ table: { source, columns, rows, row_count } }: { table: TablePreview }) {
  const cells = (row: string[], Cell: "th" | "td") =>
    row.map((cell, index) => (
      <Cell key={index} dir="auto">
        {revealed(cell)}
      </Cell>
    ));
  return (
    <figure class="review-table">
      <figcaption class="hint">{t("reviewTable", { source: revealed(source), count: row_count })}</figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0}>
        <table>
          <thead>
            <tr>{cells(columns, "th")}</tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>{cells(row, "td")}</tr>
            ))}
          </tbody>
        </table>
      </div>
    </figure>
  );
}
