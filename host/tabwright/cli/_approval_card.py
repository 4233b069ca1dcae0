"""An approval as the terminal shows it."""

from tabwright.events import Approval, Review, ReviewField, TablePreview

CHOICES = {
    "once": ("y", "yes, once"),
    "fill": ("f", "only fill it in"),
    "script": ("s", "for this script"),
    "conversation": ("c", "for this conversation"),
    "opened_tabs": ("t", "any tab that you open in this conversation"),
    "always": ("a", "always"),
    "deny": ("n", "no"),
}
DETAILS_KEY = "d"


def card_lines(approval: Approval) -> list[str]:
    lines = _review_lines(approval.review) if approval.review else (approval.summary or approval.detail).split("\n")
    if approval.upcoming:
        lines += [
            "It will first enter:",
            *(f"  {line}" for field in approval.upcoming for line in _field_line(field).split("\n")),
        ]
    if approval.table:
        lines += _table_lines(approval.table)
    return lines


def has_details(approval: Approval) -> bool:
    """Whether the card leaves out the call or its script."""
    return bool(approval.review or approval.summary)


def choices_line(approval: Approval) -> str:
    labels = CHOICES | {"once": ("y", "yes, for this script")} if approval.lasts_for_script else dict(CHOICES)
    if any(concern.control for concern in approval.concerns):
        for choice in ("script", "conversation", "always"):
            labels[choice] = (CHOICES[choice][0], f"this control, {CHOICES[choice][1]}")
    offered = [labels[choice] for choice in approval.choices]
    if editable(approval):
        offered.append(("number", "correct that field"))
    if has_details(approval):
        offered.append((DETAILS_KEY, "show the code" if approval.summary else "show the call"))
    return "  ".join(f"[{key}] {label}" for key, label in offered)


def editable(approval: Approval) -> dict[str, ReviewField]:
    """By the numbers that the card shows."""
    fields = approval.review.fields if approval.review else []
    return {str(number): field for number, field in enumerate(fields, 1) if field.editor}


def _review_lines(review: Review) -> list[str]:
    title = " in ".join(filter(None, (review.control and f'"{review.control}"', review.context)))
    question = review.question and f"The page asks: {review.question}"
    fields = (f"{number}. " * bool(one.editor) + _field_line(one) for number, one in enumerate(review.fields, 1))
    lines = [title, *review.beside, *fields, question, review.request]
    return [part for line in lines if line for part in line.split("\n")]


def _field_line(field: ReviewField) -> str:
    # Later lines are indented, so that a value can't pose as another field.
    value = field.value.replace("\n", "\n    ")
    if field.editor == "box":
        value = "[x]" if value == "true" else "[ ]"
    label = f"{field.group}, {field.label}" if field.group else field.label
    return f"{label}{' (hidden)' * field.is_hidden}{' *' * field.is_required}: {value}"


def _table_lines(table: TablePreview) -> list[str]:
    rows = [" | ".join(" ".join(cell.split()) for cell in row) for row in (table.columns, *table.rows)]
    return [f"The script has read {table.row_count:,} rows of {table.source}:", *(f"  {row}" for row in rows)]
