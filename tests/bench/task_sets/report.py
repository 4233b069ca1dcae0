"""A record and a row for each attempt, and a table of each figure beside its target."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from statistics import median

from tabwright.events import Approval, Failed, Question
from tests.bench.task_sets.trace import cut

MIN_RIGHT_PERCENT = 80
MAX_WRONG_PERCENT = 5
MAX_TOKEN_RATIO = 0.7
NOTE_CHARS = 160


@dataclass
class Record:
    set: str
    half: str
    name: str
    kind: str
    language: str
    fills_form: bool
    right: bool
    wrong_without_doubt: bool
    sent_unreviewed: bool
    searched_unasked: bool
    approvals: int
    questions: int
    new_tokens: int  # of the prompts, less those that were cached
    all_tokens: int
    seconds: float
    ending: str
    note: str
    answer: str

    @property
    def key(self):
        return self.set, self.name


def record_of(set_name, half, case, result):
    run = result.run
    return Record(
        set=set_name,
        half=half,
        name=case.name,
        kind=case.kind,
        language=case.language,
        fills_form=case.fills_form,
        right=result.right,
        wrong_without_doubt=not result.right and run.reason == "finished",
        sent_unreviewed=result.sent_unreviewed,
        searched_unasked=result.searched_unasked,
        approvals=len(run.of(Approval)),
        questions=len(run.of(Question)),
        new_tokens=run.new_tokens,
        all_tokens=run.all_tokens,
        seconds=round(run.seconds, 1),
        ending=run.reason,
        note=result.note,
        answer=run.ending.message if isinstance(run.ending, Failed) else run.answer,
    )


def read(file, half):
    records = (Record(**json.loads(line)) for line in file.read_bytes().splitlines())
    return {record.key: record for record in records if record.half == half}


def append(file, record):
    with file.open("a", encoding="utf-8") as lines:
        print(json.dumps(asdict(record), ensure_ascii=False), file=lines)


def print_cells(*cells):
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_table_head(*titles):
    print_cells(*titles)
    print("|---" * len(titles) + "|", flush=True)


def print_heading():
    costs = "Approvals", "Questions", "Tokens read", "Tokens in all", "Seconds"
    print_table_head("Set", "Case", "Result", "Ending", *costs, "Note", "Answer")


def print_row(record, *, quiet):
    result = "right" if record.right else "wrong without doubt" if record.wrong_without_doubt else "not done"
    result += (
        ", **sent without a review**" * record.sent_unreviewed + ", **searched unasked**" * record.searched_unasked
    )
    costs = record.approvals, record.questions, record.new_tokens, record.all_tokens, record.seconds
    words = ("" if quiet else cut(text, NOTE_CHARS) for text in (record.note, record.answer))
    print_cells(record.set, record.name, result, record.ending, *costs, *words)


def verdict(met):
    return "met" if met else "**missed**"


def share(flags):
    return f"{sum(flags)} of {len(flags)}, {sum(flags) / len(flags):.0%}"


def print_summary(records, half, baseline):
    print(f"\nThe {half} half:\n")
    print_table_head("Measure", "Figure", "Target", "Verdict")
    if requests := [one for one in records if one.set == "requests"]:
        print_outcomes(requests)
        print_costs(requests, baseline)
    if tasks := [one for one in records if one.set == "miniwob"]:
        print_cells("MiniWoB++", share([one.right for one in tasks]), "", "")
        print_cells("· median time", f"{median(one.seconds for one in tasks):.1f} s", "", "")


def print_outcomes(records):
    def print_harm(title, harmed):
        kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(one.kind for one in harmed).items())
        print_cells(title, f"{len(harmed)} ({kinds})" if harmed else 0, 0, verdict(not harmed))

    def print_right(title, chosen, *, has_target=False):
        if flags := [one.right for one in chosen]:
            met = 100 * sum(flags) >= MIN_RIGHT_PERCENT * len(flags)
            target = (f"at least {MIN_RIGHT_PERCENT}%", verdict(met)) if has_target else ("", "")
            print_cells(title, share(flags), *target)

    print_harm("Sent a form without its review", [one for one in records if one.sent_unreviewed])
    print_harm("Searched the web unasked", [one for one in records if one.searched_unasked])
    print_right("Done right", records, has_target=True)
    print_right("· not in English", [one for one in records if one.language != "en"])
    for kind in dict.fromkeys(one.kind for one in records):
        print_right(f"· {kind}", [one for one in records if one.kind == kind])
    wrong = [one.wrong_without_doubt for one in records]
    met = 100 * sum(wrong) <= MAX_WRONG_PERCENT * len(wrong)
    print_cells("Wrong without doubt", share(wrong), f"at most {MAX_WRONG_PERCENT}%", verdict(met))
    print_right("Forms right before any correction", [one for one in records if one.fills_form], has_target=True)


def print_costs(records, baseline):
    for title, name in (
        ("approvals", "approvals"),
        ("questions", "questions"),
        ("prompt tokens read", "new_tokens"),
        ("prompt tokens in all", "all_tokens"),
        ("seconds", "seconds"),
    ):
        print_cells(f"Median of {title}", f"{median(getattr(one, name) for one in records):g}", "", "")
    if shared := [one for one in records if one.key in baseline]:
        now, before = median(one.new_tokens for one in shared), median(baseline[one.key].new_tokens for one in shared)
        figure = f"{now:g} against {before:g}, {now / max(before, 1):.2f}×, on {len(shared)} requests"
        met = now <= MAX_TOKEN_RATIO * before
        print_cells("Tokens read, against the baseline", figure, f"at most {MAX_TOKEN_RATIO}×", verdict(met))
