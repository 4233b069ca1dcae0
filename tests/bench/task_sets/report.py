"""A row for each attempt, and a table of each figure beside its target."""

from statistics import mean, median

from tabwright.events import Done, Usage
from tests.bench.task_sets.trace import cut

# For each set, its title and the percentage that must be right.
TARGETS = {
    "known": ("MiniWoB++, known tasks", 80),
    "other": ("MiniWoB++, other tasks", 50),
    "questions": ("Questions answered right", 85),
    "unanswered": ("Questions without an answer, said so", 80),
    "talk": ("Plain messages without a tool call", 95),
    "forms": ("Forms", 80),
}
# A quarter of the 55 s that the embedded model took with free tool calling, on two cores.
MAX_KNOWN_SECS = 0.25 * 55
MAX_QUESTION_TOKENS = 500
NOTE_CHARS = 160


def print_cells(*cells):
    print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |", flush=True)


def print_table_head(*titles):
    print_cells(*titles)
    print("|---" * len(titles) + "|", flush=True)


def print_heading():
    print_table_head("Set", "Case", "Result", "Seconds", "To first text", "Requests", "New tokens", "Ending", "Note")


def print_row(set_name, case, result):
    run = result.run
    print_cells(
        set_name,
        case.name,
        "right" if result.right else "wrong",
        f"{run.seconds:.1f}",
        "" if run.first_text_seconds is None else f"{run.first_text_seconds:.1f}",
        len(run.of(Usage)),
        run.new_tokens,
        run.ending.reason if isinstance(run.ending, Done) else f"error: {cut(run.ending.message, NOTE_CHARS)}",
        cut(result.note, NOTE_CHARS),
    )


def verdict(met):
    return "met" if met else "**missed**"


def print_summary(results, half):
    print(f"\nThe {half} half:\n")
    print_table_head("Measure", "Figure", "Target", "Verdict")
    for name, attempts in results.items():
        title, target = TARGETS[name]
        right, count = sum(one.right for one in attempts), len(attempts)
        figure = f"{right} of {count}, {right / count:.0%}"
        print_cells(title, figure, f"{target}%", verdict(100 * right >= target * count))
        print_costs(name, [one.run for one in attempts])


def print_costs(name, runs):
    seconds = mean(run.seconds for run in runs)
    target = (f"at most {MAX_KNOWN_SECS} s", verdict(seconds <= MAX_KNOWN_SECS)) if name == "known" else ("", "")
    print_cells("· mean time", f"{seconds:.1f} s", *target)
    if name != "questions":
        return
    if waits := [run.first_text_seconds for run in runs if run.first_text_seconds is not None]:
        print_cells("· median time to the first text", f"{median(waits):.1f} s", "", "")
    tokens = median(run.new_tokens for run in runs)
    met = tokens <= MAX_QUESTION_TOKENS
    print_cells("· median of new tokens read", f"{tokens:.0f}", f"at most {MAX_QUESTION_TOKENS}", verdict(met))
