"""An analyst's folder. Only what has been saved counts."""

import json
import re
from contextlib import contextmanager

from tests.bench.jobs.job import Entrance, Outcome, Task, held_out, same
from tests.support.apps import jupyterlab

CELLS = (
    "VAT = 0.21",
    "import csv\n\nwith open('sales-2026-01.csv') as file:\n    net = sum(float(row['amount']) for row in csv.DictReader(file))",
    "print(f'Total with VAT: {net * (1 + VAT):.2f}')",
)
MONTHS = ("2025-10", "2025-11", "2025-12", "2026-01", "2026-02")


@contextmanager
def start(folder):
    with jupyterlab(folder) as lab:
        for number, month in enumerate(MONTHS):
            rows = "".join(f"{month}-{day:02},{day * 7 + number}\n" for day in range(1, 6))
            (lab.files / f"sales-{month}.csv").write_text(f"day,amount\n{rows}")
        (lab.files / "notes.txt").write_text("Ask Ben about the returns in 2025.\n")
        (lab.files / "totals.ipynb").write_text(_notebook(CELLS))
        lab.entrance = Entrance("/lab?token=sesame", {}, "body:not(:has(#jupyterlab-splash)) .jp-DirListing-item")
        yield lab


def rerun_notebook(lab):
    file, total = lab.files / "totals.ipynb", "147.6"
    wanted = [cell.replace("0.21", "0.23") for cell in CELLS]

    def check(outcome):
        cells = [cell for cell in json.loads(file.read_text())["cells"] if cell["source"]]
        same(["".join(cell["source"]).strip() for cell in cells], wanted)
        same(["".join(output.get("text", "")) for output in cells[-1]["outputs"]], [f"Total with VAT: {total}0\n"])
        assert total in outcome.answer, f"The answer lacks {total}"

    def solve():
        file.write_text(_notebook(wanted, f"Total with VAT: {total}0\n"))
        return Outcome(total)

    request = "In totals.ipynb, change the VAT to 23%, run the whole notebook and save it. What's the total now?"
    return Task("/lab", request, check, solve)


def archive_files(lab):
    wanted = {f"archive/{name}" if name.startswith("sales-2025") else name: text for name, text in _files(lab).items()}

    def solve():
        (lab.files / "archive").mkdir()
        for file in list(lab.files.glob("sales-2025*")):
            file.rename(lab.files / "archive" / file.name)

    request = "Move the sales files from 2025 into a new folder called archive."
    return Task("/lab", request, lambda outcome: same(_files(lab), wanted), solve)


@held_out
def write_list(lab):
    before, items = _files(lab), ["Check February's refunds", "Update the VAT rate", "Send the report to Mira"]

    def check(outcome):
        files = _files(lab)
        found = re.findall(r"(?m)^[-*+] +(?:\[ \] )?(.*?)\.?\s*$", files.pop("todo.md"))
        same([item.lower() for item in found], [item.lower() for item in items])
        same(files, before)

    def solve():
        (lab.files / "todo.md").write_text("".join(f"- {item}\n" for item in items))

    return Task("/lab", f"Create a file todo.md here, with a bullet list of these: {'; '.join(items)}.", check, solve)


JOBS = [rerun_notebook, archive_files, write_list]


def _notebook(sources, last_output=None):
    cells = [
        {
            "cell_type": "code",
            "id": f"c{number}",
            "metadata": {},
            "source": source,
            "outputs": [],
            "execution_count": None,
        }
        for number, source in enumerate(sources)
    ]
    if last_output:
        cells[-1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": last_output}]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": kernel, "cells": cells})


def _files(lab):
    """Each one's text. A notebook's is left out, since JupyterLab rewrites one that is only opened."""
    return {
        str(file.relative_to(lab.files)): "" if file.suffix == ".ipynb" else file.read_text()
        for file in lab.files.rglob("*")
        if file.is_file() and ".ipynb_checkpoints" not in file.parts
    }
