"""Runs one job from a fresh application, browser and user, and writes its result and transcript."""

import json
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.bench.jobs import with_playwright, with_tabwright
from tests.bench.jobs.job import CLOSING, GIVING_UP, fault_in
from tests.bench.jobs.meter import Meter, tokens_in
from tests.bench.jobs.reader import Reader
from tests.bench.measuring import scratch_home

CONTENDERS = {"tabwright": with_tabwright.play, "playwright": with_playwright.play}


def result_file(output, contender, job):
    return output / contender / f"{job.name}.json"


def run_job(job, contender, model, output):
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        job.start(Path(folder)) as app,
        scratch_home() as home,
        closing(Meter(model)) as meter,
    ):
        task, began = job.prepare(app), time.monotonic()
        ending = CONTENDERS[contender](home, app, task, f"{task.request}\n{CLOSING}", meter)
        if meter.failure or not meter.steps:
            raise RuntimeError(f"The model gave no reply: {meter.failure or ending.reason}")
        fault = fault_in(task, ending.outcome)
    answer = ending.outcome.answer
    said_done = ending.reason == "finished" and not answer.lstrip("*#_ \n").startswith(GIVING_UP)
    result = {
        "job": job.name,
        "contender": contender,
        "held_out": job.is_held_out,
        "success": not fault,
        "false_success": said_done and bool(fault),
        "steps": len(meter.steps),
        "input_tokens": sum(step.input_tokens for step in meter.steps),
        "cached_tokens": sum(step.cached_tokens for step in meter.steps),
        "output_tokens": sum(tokens_in(step.reply) for step in meter.steps),
        "approvals": ending.approvals,
        "questions": ending.questions,
        "ending": ending.reason,
        "answer": answer,
        "fault": fault,
        "seconds": round(time.monotonic() - began),
        "model": model.name,
        "commit": _commit(),
    }
    _write(result_file(output, contender, job), result, meter.steps)
    return result


def _write(file, result, steps):
    """The result comes last, since it marks the job as run."""
    file.parent.mkdir(parents=True, exist_ok=True)
    reader, lines = Reader(file.parent / "images"), []
    for number, step in enumerate(steps, 1):
        lines += [f"##### Step {number}: {step.input_tokens:,} input tokens", reader.news(step.request)]
        lines += [reader.reply(step.reply), ""]
    lines.append(f"##### {result['fault'] or 'The check passed.'}\n")
    file.with_suffix(".txt").write_text("\n".join(lines), encoding="utf-8")
    file.with_suffix(".jsonl").write_text("".join(json.dumps(vars(step)) + "\n" for step in steps))
    (partial := file.with_suffix(".partial")).write_text(json.dumps(result, indent=2))
    partial.replace(file)


def _commit():
    command = ["git", "describe", "--always", "--dirty"]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()
