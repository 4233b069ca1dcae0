"""A question over a table. The model only says what to compute, and the user is shown that reading with the rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tabwright.agent.guided.powers.computing import (
    COMPARISONS,
    Condition,
    Series,
    figures_in,
    grouped,
    measured,
    ranked,
    series_of,
)
from tabwright.agent.guided.reply import Reply
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import TEXT, Primer, Schema, Session, one_of, record, shorten
from tabwright.agent.guided.text import ends_of, stems_in
from tabwright.agent.markdown import literal
from tabwright.events import Done
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.messages import UserMessage

MAX_COLUMNS = 14
MAX_CATEGORIES = 8
MAX_CATEGORY_CHARS = 40
MAX_CELL_CHARS = 28
MAX_QUESTION_CHARS = 400
MAX_CONDITIONS = 3
MAX_SHOWN_ROWS = 25
MAX_SHOWN_COLUMNS = 6
MAX_REPLY_TOKENS = 200
SURE = 0.55
PLAUSIBLE = 0.2
MAX_DECIMALS = 8
SCALES = (1, 1000, 1_000_000)


def _example(
    table: str, question: str, do: str, of: str = "", *where: tuple[str, str, object], **rest: object
) -> tuple[str, object]:
    tests = [dict(zip(("column", "is", "value"), test, strict=True)) for test in where]
    return f"{table}\nQuestion: {question}", {"do": do, "of": of, "where": tests, "per": "", "top": 0} | rest


TENTS = "Tent: Alto 2, …\nWeight: 2.4 kg, …\nStock: In stock / Gone"
BILLS = "Kunde: Jo Park, …\nBetrag: 12,50 €, …\nStatus: offen / bezahlt"
SALES = "Date: 2024-03-02, …\nShop: North / South\nTakings: $310, …"
PRIMER = Primer(
    "Turn a question about a table into a query. `do` is count, sum, average, highest, lowest, filter, or none if the "
    "table is about something else. `of` is the column to compute, rank or show. `where` is empty unless the question "
    "narrows the rows. `per` is a column to group by, if the question compares groups. `top` is how many to give.",
    [
        _example(TENTS, "which is the lightest?", "lowest", "Weight", top=1),
        _example(TENTS, "list the two heaviest that I can buy", "highest", "Weight", ("Stock", "=", "In stock"), top=2),
        _example(
            BILLS,
            "Wie viele über 100 Euro sind unbezahlt?",
            "count",
            "",
            ("Betrag", ">", 100),
            ("Status", "=", "offen"),
        ),
        _example(SALES, "which shop took the most overall?", "sum", "Takings", per="Shop"),
        _example(SALES, "¿cuánto vendió la tienda del sur en total?", "sum", "Takings", ("Shop", "=", "South")),
        _example(TENTS, "which weigh 3 kg or less?", "filter", "Weight", ("Weight", "≤", 3)),
        _example(SALES, "how many days made at least $300?", "count", "", ("Takings", "≥", 300)),
        _example(BILLS, "sort them by amount, smallest first", "lowest", "Betrag"),
        _example(TENTS, "when was the firm founded?", "none"),
    ],
)


@dataclass(frozen=True)
class Query:
    where: list[Condition]
    operation: str
    of: Series | None
    per: Series | None
    top: int  # zero for all


async def answer(request: Request, session: Session) -> Done | None:
    """None if there is no table that could answer."""
    source = {"path": request.table_file} if request.table_file else {}
    if not source and session.agent.caller.default_tab is None:
        return None
    result = await session.call("read_table", **source)
    if result.error and result.error.code == "not_found" and not source:
        return None
    read, table = result.require(), result.table
    assert table
    question = ends_of(request.text, MAX_QUESTION_CHARS)
    if not (columns := _offered(series_of(table), question)):
        return None
    asked = "\n".join([*(_line(one) for one in columns), f"Question: {question}"])
    reply = await session.choose(PRIMER, [UserMessage(asked)], _schema(columns, question), MAX_REPLY_TOKENS)
    if (query := _query(reply, columns, question)).operation == "none":
        return None
    count = len(columns[0].texts)
    rows = [row for row in range(count) if all(condition.holds(row) for condition in query.where)]
    tests = "; ".join(f"{one.series.name} {one.sign} {one.value}" for one in query.where)
    reading = [phrase("table_rows_where", tests=tests, found=len(rows), count=count)] if tests else []
    reading = reading or [phrase("table_rows_all", count=count)]
    if query.of and query.of.values and (blank := sum(query.of.values[row] is None for row in rows)):
        reading.append(phrase("table_rows_blank", count=blank, column=query.of.name))
    if not read["complete"]:
        reading.append(phrase("table_rows_partial"))
    if not (found := _computed(query, columns, rows)):
        return session.give_up(phrase("table_no_rows"), joined(*reading))
    if not _is_sure(reply, query, columns, rows):
        return session.give_up(joined(phrase("table_unsure"), found[0]), joined(*reading), found[1])
    return session.say(found[0], joined(*reading), found[1])


def _is_sure(reply: Reply, query: Query, columns: Sequence[Series], rows: Sequence[int]) -> bool:
    """A filter that keeps no row more often has a wrong word than a right one."""
    if query.of and reply.sureness("of", [one.name for one in columns]) < SURE:
        return False
    if query.of and query.operation != "filter" and not query.of.is_comparable(rows):
        return False
    if query.operation in ("highest", "lowest") and len(rows) < min(max(query.top, 2), len(columns[0].texts)):
        return False
    if reply["where"] and _has_close_rival(reply.first_of("where"), columns):
        return False
    limited = (one.series for one in query.where if one.sign not in "=≠")
    if not all(series.is_comparable(range(len(series.texts))) for series in limited):
        return False
    return all(any(map(one.holds, range(len(one.series.texts)))) for one in query.where if one.series.kind == "text")


def _has_close_rival(test: Reply, columns: Sequence[Series]) -> bool:
    """Whether the model nearly chose another sign, as ≥ for >, that would keep other rows."""
    series = next(one for one in columns if one.name == test["column"])
    signs = [sign for sign, odds in test.odds("is", COMPARISONS).items() if odds >= PLAUSIBLE and sign not in "=≠"]
    conditions = (Condition(series, sign, str(test["value"])) for sign in signs)
    return len({tuple(map(one.holds, range(len(series.texts)))) for one in conditions}) > 1


def _offered(columns: Sequence[Series], question: str) -> list[Series]:
    """Without copies and constants. Of a wide table, those that the question names and the best filled."""
    said = stems_in(question)
    telling = (one for one in reversed(columns) if one.distinct and (len(set(one.texts)) > 1 or len(one.texts) == 1))
    filled = sorted({tuple(one.texts): one for one in telling}.values(), key=columns.index)
    kept = sorted(filled, key=lambda one: (not said & stems_in(one.name), -sum(map(bool, one.texts))))[:MAX_COLUMNS]
    return [one for one in filled if one in kept]


def _is_category(series: Series) -> bool:
    are_few = len(series.distinct) <= min(MAX_CATEGORIES, len(series.texts) - 1)
    return series.kind == "text" and are_few and max(map(len, series.distinct)) <= MAX_CATEGORY_CHARS


def _line(series: Series) -> str:
    shown = [shorten(text, MAX_CELL_CHARS) for text in series.distinct[: MAX_CATEGORIES + 1]]
    if _is_category(series):
        return f"{series.name}: {' / '.join(shown)}"
    if series.kind == "text":
        return f"{series.name}: {shown[0]}, …"
    first = next((text for text, value in zip(series.texts, series.values, strict=True) if value is not None), "")
    others = "".join(f" / {shorten(text, MAX_CELL_CHARS)}" for text in series.words[:2])
    return f"{series.name}: {shorten(first, MAX_CELL_CHARS)}, …{others}"


def _schema(columns: Sequence[Series], question: str) -> Schema:
    numeric = [one.name for one in columns if one.kind == "number"]
    names = [one.name for one in columns]
    where = {"type": "array", "items": {"$ref": "#/$defs/test"}, "maxItems": MAX_CONDITIONS}
    rest = {
        "per": one_of(["", *(one.name for one in columns if len(one.distinct) < len(one.texts))]),
        "top": {"type": "integer", "minimum": 0, "maximum": 99},
    }
    ways = [
        (["count", "none"], [""]),
        (["sum", "average"], numeric),
        (["highest", "lowest", "filter"], names),
    ]
    return {
        "anyOf": [record({"do": one_of(do), "of": one_of(of), "where": where} | rest) for do, of in ways if of],
        "$defs": {"test": {"anyOf": [test for series in columns for test in _tests(series, question)]}},
    }


def _tests(series: Series, question: str) -> Iterator[Schema]:
    def test(signs: Iterable[str], value: Schema) -> Schema:
        return record({"column": one_of([series.name]), "is": one_of(signs), "value": value})

    if series.kind == "text":
        yield test("=≠", one_of(series.distinct) if _is_category(series) else TEXT | {"minLength": 1})
        return
    if series.kind == "date":
        yield test(COMPARISONS, TEXT | {"pattern": "^[0-9]{4}(-[0-9]{2}){0,2}$"})
    else:  # the model would write 60% as 0.6, and 2 million as 2
        limits = [round(figure * scale, MAX_DECIMALS) for figure in figures_in(question) for scale in SCALES]
        yield test(COMPARISONS, {"enum": [*limits, 0]} if limits else {"type": "number"})
    if 0 < len(series.words) <= MAX_CATEGORIES:
        yield test("=≠", one_of(sorted(series.words)))


def _query(reply: Reply, columns: Sequence[Series], question: str) -> Query:
    by_name = {one.name: one for one in columns}
    where = [Condition(by_name[test["column"]], test["is"], str(test["value"])) for test in reply["where"]]
    operation = reply["do"]
    if operation == "filter" and (reply["top"] or not where):  # so it has an order, which the model left out
        odds = reply.odds("do", ["filter", "highest", "lowest"])
        operation = next((name for name in odds if name != "filter" and odds[name] >= PLAUSIBLE), operation)
    per = by_name.get(reply["per"])
    if reply["top"] and not per and operation in ("count", "sum", "average"):
        # Only groups can be ranked, and the model has filtered for its own guess at the best one.
        guesses = [one for one in where if _is_category(one.series) and not stems_in(one.value) & stems_in(question)]
        per, where = guesses[0].series if guesses else None, [one for one in where if one not in guesses[:1]]
    return Query(where, operation, by_name.get(reply["of"]), per, reply["top"])


def _computed(query: Query, columns: Sequence[Series], rows: list[int]) -> tuple[Phrase, str] | None:
    """The answer, and the rows behind it in Markdown."""
    if query.per and query.operation in ("count", "sum", "average") and rows:
        return _by_group(query, query.per, rows)
    of, title = query.of, _title_column(columns)
    if query.operation == "count":
        said = phrase("table_count", count=len(rows))
    elif not rows:
        return None
    elif query.operation in ("sum", "average") and of:
        if (value := measured("sum" if query.operation == "sum" else "mean", of, rows)) is None:
            return None
        said = joined(_measure(query), phrase("table_figure", figure=_figure(value)))
    elif query.operation == "filter":
        named = (
            f"{title.texts[row]} ({of.texts[row]})" if of and of is not title else title.texts[row] for row in rows
        )
        said = phrase("table_list", rows=_listed(list(named)))
    else:
        assert of
        if not (rows := ranked(of, rows, most_first=query.operation == "highest")):
            return None
        last = rows[min(query.top or len(rows), len(rows)) - 1]
        rows = [row for at, row in enumerate(rows) if at <= rows.index(last) or of.texts[row] == of.texts[last]]
        listed = _listed(
            [f"{title.texts[row]} ({of.texts[row]})" if of is not title else of.texts[row] for row in rows]
        )
        if query.operation == "highest":
            said = phrase("table_highest", column=of.name, rows=listed)
        else:
            said = phrase("table_lowest", column=of.name, rows=listed)
    used = [title, *(one.series for one in query.where), *([of] if of else [])]
    shown = list({one.name: one for one in [*used, *columns]}.values())[:MAX_SHOWN_COLUMNS]
    return said, _markdown([one.name for one in shown], [[one.texts[row] for one in shown] for row in rows])


def _by_group(query: Query, per: Series, rows: Sequence[int]) -> tuple[Phrase, str]:
    """All groups are given, the largest first, so that the answer holds whichever end was asked for."""
    of = None if query.operation == "count" else query.of
    measure = "mean" if query.operation == "average" else "sum"
    found = [(name, measured(measure, of, own)) for name, own in grouped(per, rows).items()]  # type: ignore[arg-type]
    pairs = sorted(((name or "–", value) for name, value in found if value is not None), key=lambda pair: -pair[1])
    listed = _listed([f"{name}: {_figure(value)}" for name, value in pairs])
    said = joined(_measure(query), phrase("table_groups", column=per.name, groups=listed))
    return said, _markdown([per.name, of.name if of else "#"], [[name, _figure(value)] for name, value in pairs])


def _measure(query: Query) -> Phrase:
    if query.operation == "count" or not query.of:
        return phrase("table_counted")
    if query.operation == "sum":
        return phrase("table_sum", column=query.of.name)
    return phrase("table_mean", column=query.of.name)


def _title_column(columns: Sequence[Series]) -> Series:
    """The first whose words tell most rows apart."""
    texts = [one for one in columns if one.kind == "text"] or list(columns)
    most = max(len(one.distinct) for one in texts)
    return next(one for one in texts if 5 * len(one.distinct) >= 4 * most)


def _figure(value: Decimal) -> str:
    """Without groups, which would mean something else in another language."""
    places = max(2, 2 - value.adjusted())  # or 0.004 would be given as 0.00
    return f"{value if value == round(value, 4) else round(value, places):f}"


def _listed(items: Sequence[str]) -> str:
    return "; ".join([*items[:MAX_SHOWN_ROWS], *(["…"] if len(items) > MAX_SHOWN_ROWS else [])])


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(literal(shorten(' '.join(cell.split()), 3 * MAX_CELL_CHARS)) for cell in cells)} |"

    more = [["…"] * len(header)] if len(rows) > MAX_SHOWN_ROWS else []
    lines = [line(header), line(["---"] * len(header)), *map(line, [*rows[:MAX_SHOWN_ROWS], *more])]
    return "\n".join(lines) if rows else ""
