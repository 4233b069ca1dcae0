"""What a contender hands back."""

from dataclasses import dataclass, field

from tests.bench.jobs.job import Outcome

MAX_STEPS = 50  # Tabwright's default


@dataclass
class Ending:
    reason: str  # "finished" if the model ended the run with an answer
    outcome: Outcome
    approvals: list = field(default_factory=list)
    questions: list = field(default_factory=list)


def files_in(folder):
    return {str(file): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
