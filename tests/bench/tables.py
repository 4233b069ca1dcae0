"""CPU time and peak memory of reading and writing a workbook of 100,000 rows, against an earlier commit.

python -m tests.bench.tables [COMMIT]
"""

import asyncio
import datetime
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS = 100_000
ROUNDS = 3
COLUMNS = ["Order", "Customer", "City", "Postcode", "Day", "Units", "Price", "Discount", "Total", "Note"]


def records():
    chance = random.Random(1)
    for number in range(ROWS):
        units, price = chance.randint(1, 500), chance.randint(100, 99_999) / 100
        day = datetime.date(2024, 1, 1) + datetime.timedelta(chance.randrange(900))
        names = [f"Customer {chance.randrange(20_000)}", chance.choice(["Oslo", "Rome", "Graz"])]
        figures = [units, price, chance.randrange(30) / 100, round(units * price, 2)]
        yield [
            number + 1,
            *names,
            f"{chance.randrange(99_999):05}",
            day,
            *figures,
            f"Parcel {chance.random():.8f} sent",
        ]


def make_workbook(path):
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        codes = {4: "dd.mm.yyyy", 6: "#,##0.00", 7: "0%", 8: "#,##0.00"}
        formats = {at: book.add_format({"num_format": code}) for at, code in codes.items()}
        sheet.write_row(0, 0, COLUMNS)
        for line, record in enumerate(records(), 1):
            for at, value in enumerate(record):
                sheet.write(line, at, value, formats.get(at))


def measure(job, path):
    """Runs in a process of its own. The reader's child process counts too."""
    from tabwright.documents.tables import read_table_file
    from tabwright.documents.writing import table_file

    def usage():
        both = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        return sum(part.ru_utime + part.ru_stime for part in both), max(part.ru_maxrss for part in both) / 1024

    rows = [list(map(str, record)) for record in records()] if job == "write" else []
    began, _ = usage()
    if job == "write":
        table_file("orders.xlsx", COLUMNS, rows)
    else:
        table = asyncio.run(read_table_file(Path(path).read_bytes(), "orders.xlsx"))
        assert len(table.rows) == ROWS
        if hasattr(table, "notes"):  # as read_table does
            table.notes()
    ended, peak = usage()
    print(json.dumps([ended - began, peak]))


def main(commit="761d2ef"):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", commit, "host"], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        subprocess.run([sys.executable, "-P", __file__, "--make", book := f"{folder}/orders.xlsx"], check=True)

        def run(job, source):
            command, environment = (
                [sys.executable, "-P", __file__, f"--{job}", book],
                os.environ | {"PYTHONPATH": source},
            )
            return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout)

        for job in ("read", "write"):
            rounds = [[*run(job, "host"), *run(job, f"{folder}/host")] for _ in range(ROUNDS)]
            secs, peak, old_secs, old_peak = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {job} | {secs:.1f} s | {old_secs:.1f} s | {secs / old_secs:.2f}× ", end="")
            print(f"| {peak:.0f} MB | {old_peak:.0f} MB | {peak / old_peak:.2f}× |", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--make", path]:
            make_workbook(path)
        case ["--read" | "--write" as job, path]:
            measure(job[2:], path)
        case arguments:
            main(*arguments)
