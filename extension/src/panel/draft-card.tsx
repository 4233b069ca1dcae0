/** A form, or a list of tabs, as a small model would have it. The user can correct it before anything is done. */
import { useSignal } from "@preact/signals";
import { ClipboardCheck } from "lucide-preact";
import { Fragment } from "preact";
import type { Approval, Correction, Review, ReviewField } from "../protocol";
import { Button, t } from "../ui";
import { ReviewCard, revealed } from "./review";

interface Props {
  approval: Approval;
  review: Review;
  /** The concerns that its title doesn't tell. */
  warnings: string[];
  isPaused: boolean;
  reply(answer: string, corrections: Correction[]): void;
}

// By the card's id, so that they outlast a visit to another view.
const begun = new Map<string, Record<number, string>>();

export function DraftCard({
  approval: { id, concerns, choices, suggested },
  review,
  warnings,
  isPaused,
  reply,
}: Props) {
  const edits = useSignal(begun.get(id) ?? {});
  const { kind = "form", subject = "" } = concerns[0] ?? {};
  const { fields = [] } = review;
  const title = t(`draftTitle_${kind}`, { subject });

  function change(place: number, value: string) {
    edits.value = { ...edits.value, [place]: value };
    begun.set(id, edits.value);
  }
  function answer(choice: string) {
    reply(
      choice,
      Object.entries(edits.value).map(([place, value]) => ({ place: Number(place), value })),
    );
  }
  return (
    <form class="asking approval draft" aria-label={title} onSubmit={(event) => event.preventDefault()}>
      <h2>
        <ClipboardCheck /> {title}
      </h2>
      {kind !== "tabs" && <p class="hint">{t("draftHint")}</p>}
      {fields.map(
        (field, place) =>
          field.editor && (
            <Fragment key={place}>
              {field.group && field.group !== fields[place - 1]?.group && (
                <span class="draft-label">
                  <bdi>{revealed(field.group)}</bdi>
                </span>
              )}
              <Editor field={field} value={edits.value[place] ?? field.value} change={(text) => change(place, text)} />
            </Fragment>
          ),
      )}
      {kind === "form" && <ReviewCard review={{ ...review, fields: fields.filter(({ editor }) => !editor) }} />}
      {kind !== "tabs" && warnings.length > 0 && (
        <ul>
          {warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      )}
      <div class="row">
        {choices.map((choice) => (
          <Button
            key={choice}
            kind={choice === suggested ? "primary" : "plain"}
            disabled={isPaused}
            value={choice}
            onClick={({ currentTarget }) =>
              (choice !== "once" || currentTarget.form?.reportValidity()) && answer(choice)
            }
          >
            {t(choice === "once" ? `draftSend_${kind}` : choice === "deny" ? "cancel" : "choice_fill")}
          </Button>
        ))}
      </div>
    </form>
  );
}

function Editor({ field, value, change }: { field: ReviewField; value: string; change(value: string): void }) {
  const { editor, options = [], is_required: required } = field;
  const label = `${revealed(field.label)}${required ? " *" : ""}`;
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) => change(currentTarget.value);
  const common = { class: "input", dir: "auto", value, required, onInput } as const;
  if (editor === "box") {
    return (
      <label class={field.group ? "draft-box in-group" : "draft-box"}>
        <input
          type="checkbox"
          checked={value === "true"}
          required={required}
          onChange={({ currentTarget }) => change(String(currentTarget.checked))}
        />
        <bdi>{label}</bdi>
      </label>
    );
  }
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch gives one
    <label class="draft-field">
      <span class="draft-label">
        <bdi>{label}</bdi>
      </span>
      {editor === "choice" ? (
        <select {...common}>
          {!field.value && !options.includes("") && <option value="" hidden />}
          {options.map((option) => (
            <option key={option} value={option}>
              {revealed(option)}
            </option>
          ))}
        </select>
      ) : editor === "lines" ? (
        <textarea {...common} rows={3} />
      ) : editor === "date" || editor === "time" ? (
        <input {...common} type={editor} />
      ) : (
        <input {...common} />
      )}
    </label>
  );
}
