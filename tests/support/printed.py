"""Seeded pages whose tables and lines are known, to be printed as PDF and read back."""

import difflib
import random
from dataclasses import dataclass, field

WORDS = {
    "en": "the ferry leaves north quay each morning and takes about forty minutes to reach island bicycles go free "
    "of charge on lower deck where crew will strap them office fills first profile",
    "de": "die Fähre verlässt den Kai jeden Morgen und braucht etwa vierzig Minuten bis zur Insel Fahrräder reisen "
    "kostenlos auf dem Unterdeck Straße größer",
    "ar": "موعد استلام الطلب يوم الثلاثاء في المكتب الرئيسي المبلغ الإجمالي للأسرة لا يمكن إلغاء الحجز بعد الآن "
    "السلام على العملاء خلال الأسبوع القادم مع شركة النقل",
    "he": "המעבורת יוצאת מן הרציף בכל בוקר ומגיעה אל האי אחרי ארבעים דקות אופניים נוסעים חינם על הסיפון התחתון",
}
TABLE_STYLES = {
    "grid": ("border=1 cellpadding=4 style='border-collapse:collapse'", ""),
    "double": ("border=1", ""),
    "bare": ("", ""),
    "padded": ("cellpadding=6 width=100%", "th{text-align:start}"),
    "ruled": ("cellpadding=4 rules=rows style='border-collapse:collapse'", "td{vertical-align:top}"),
    "striped": ("cellpadding=3 cellspacing=0 width=100%", "tr:nth-child(even){background:#eee}"),
}
KINDS = [*TABLE_STYLES, "columns", "lines"]


@dataclass
class Sample:
    html: str
    rows: list[list[str]] = field(default_factory=list)  # with the header
    lines: list[str] = field(default_factory=list)  # sentences, in reading order


def sample(kind, language, seed):
    chance = random.Random(f"{kind} {language} {seed}")

    def words(least, most):
        return " ".join(chance.choices(WORDS[language].split(), k=chance.randint(least, most)))

    def amount():
        return f"{chance.randrange(10 ** chance.randint(2, 6)) / 100:,.2f}"

    def sentence():
        extra = chance.choice([amount(), str(chance.randrange(999)), f"({words(1, 2)})", "PDF", "14:30", "", "", ""])
        return " ".join(filter(None, [words(2, 4), extra, words(1, 3)])) + "."

    made, style = Sample(""), ""
    if kind == "lines":
        made.lines = [sentence() for _ in range(20)]
        body = "".join(f"<p>{line}</p>" for line in made.lines)
    elif kind == "columns":
        made.lines = [words(2, 3), *(sentence() for _ in range(chance.choice([24, 48])))]
        paragraphs = "".join(f"<p>{' '.join(made.lines[at : at + 4])}</p>" for at in range(1, len(made.lines), 4))
        count, align = chance.choice([2, 2, 3]), chance.choice(["start", "justify"])
        body = f"<h2>{made.lines[0]}</h2><div id=c style='column-count:{count};text-align:{align}'>{paragraphs}</div>"
    else:
        attributes, style = TABLE_STYLES[kind]
        longest = chance.choice([2, 4, 14])
        made.rows = [chance.sample(sorted(set(WORDS[language].split())), chance.randint(4, 6))]
        for number in range(chance.choice([5, 12, 70])):
            figures = [amount() if chance.random() < 0.6 else "" for _ in made.rows[0][2:]]
            made.rows.append([f"{chance.randint(1, 28):02}/03/{2020 + number % 7}", words(1, longest), *figures])
        head = "".join(f"<th>{name}</th>" for name in made.rows[0])
        rows = "".join(
            "<tr>" + "".join(f"<td{' align=right' * (at > 1)}>{cell}</td>" for at, cell in enumerate(row)) + "</tr>"
            for row in made.rows[1:]
        )
        table = f"<table {attributes}><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>"
        body = f"<h2>{words(2, 3)}</h2><p>{sentence()} {sentence()}</p>{table}<p>{sentence()}</p>"
    direction = "rtl" if language in ("ar", "he") else "ltr"
    font = f"font:{chance.choice([9, 10, 12])}pt '{chance.choice(['DejaVu Sans', 'sans-serif', 'serif'])}'"
    made.html = (
        f"<!doctype html><html lang={language} dir={direction}><meta charset=utf-8>"
        f"<style>body,td,th,p{{{font}}}{style}</style><body dir={direction}>{body}</body></html>"
    )
    return made


def right_cells(made, columns, rows):
    """How many cells are in their column, in rows that are in order. A row too many counts against them."""
    found = [tuple(" ".join(cell.split()) for cell in row) for row in [columns, *rows]]
    wanted = list(map(tuple, made.rows))
    right = 0
    for _, start, end, found_start, found_end in difflib.SequenceMatcher(None, wanted, found, False).get_opcodes():
        for row, read in zip(wanted[start:end], found[found_start:found_end], strict=False):
            right += sum(map(str.__eq__, row, read)) if len(row) == len(read) else 0
    return right, max(len(wanted), len(found)) * len(wanted[0])


def right_lines(made, text):
    """How many sentences are there, whole and in order."""
    text, position, right = " ".join(text.split()), 0, 0
    for line in made.lines:
        if (found := text.find(line, position)) >= 0:
            position, right = found + len(line), right + 1
    return right, len(made.lines)
