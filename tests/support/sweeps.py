"""Replaying recorded jobs on an application that is changed between runs. Its database judges each run."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Job:
    name: str
    path: str
    replies: list
    inputs: dict  # those of a run, by the recorded values
    done: Callable  # gives the state after the job, from the state before it


@dataclass
class Sweep:
    """`site` has `origin`, `reset()` and `state()`."""

    routines: object
    site: object
    show: Callable
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)

    async def run(self, job, harmless, harmful):
        """A change is a function of no arguments, by its name."""
        self.site.reset()
        tab = self.show(url=self.site.origin + job.path).id
        before = self.site.state()
        routine = await self.routines.record(" ".join([job.name, *job.inputs]), tab, *job.replies, name=job.name)
        assert self.site.state() != before, self.routines.chat.results
        inputs = {name: job.inputs.get(given.default, given.default) for name, given in routine.parameters.items()}
        for name, change in (harmless | harmful).items():
            self.site.reset()
            change()
            before = self.site.state()
            run = await self.routines.run(inputs, job.name, answer="deny", in_background=True)
            after = self.site.state()
            case = f"{job.name}, {name}: {run.result}. {run.message} {run.said}"
            is_done = after != before and after == job.done(before)
            if after != before and not is_done:
                self.faults.append(f"Wrong action in {case}")
            elif (run.result, is_done) in (("succeeded", False), ("failed", True)):
                self.faults.append(f"False outcome in {case}")
            if name in harmless:
                self.counts["harmless"] += 1
                self.counts["replayed"] += run.outcome == "replayed"
            else:
                self.counts[f"harmful and {run.result}"] += 1
            if name not in harmless or run.outcome != "replayed":
                print("Harmful:" if name in harmful else "NOT REPLAYED:", case)

    def check(self):
        print(dict(self.counts))
        assert not self.faults, "\n".join(self.faults)
        assert self.counts["replayed"] >= 0.95 * self.counts["harmless"]
