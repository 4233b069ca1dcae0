"""How much of seeded tables, columns and right-to-left text is read back from PDFs of three programs.

python -m tests.bench.pdfs FOLDER [SEED…]    PDFs that the folder already holds are not printed again.
"""

import base64
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from tabwright.documents import pdf
from tabwright.documents.cells import Clues
from tabwright.documents.tables import table_of
from tabwright.errors import TabwrightError
from tests.bench.measuring import scratch_home
from tests.support.browser import KINDS as BROWSERS
from tests.support.browser import Browser
from tests.support.office import convert
from tests.support.printed import KINDS, WORDS, right_cells, right_lines, sample


def print_all(folder, pages):
    for kind in BROWSERS:
        (folder / kind).mkdir(exist_ok=True)
        if missing := [page for page in pages if not (folder / kind / f"{page.stem}.pdf").exists()]:
            with scratch_home() as home, closing(Browser(kind, home, registered=False)) as browser:
                for page in missing:
                    browser.driver.get(page.as_uri())
                    (folder / kind / f"{page.stem}.pdf").write_bytes(base64.b64decode(browser.driver.print_page()))
    if missing := [page for page in pages if not (folder / "pdf" / f"{page.stem}.pdf").exists()]:
        convert(missing, "pdf:writer_pdf_Export", folder, "--infilter=HTML (StarWriter)")


def score(made, data):
    """What is right, of how much, and whether the result has a warning."""
    if made.lines:
        document = pdf.read(data)
        return *right_lines(made, document.text), bool(document.warnings)
    try:
        sheet = pdf.read_sheet(data, None)
    except TabwrightError:
        return 0, sum(map(len, made.rows)), True
    table = table_of(sheet, "", Clues())
    return *right_cells(made, table.columns, table.rows), bool(sheet.warnings or sheet.other_tables)


def main(folder, *seeds):
    (folder := Path(folder).resolve()).mkdir(exist_ok=True)
    samples = {}
    for key in ((kind, language, seed) for seed in seeds or "1" for kind in KINDS for language in WORDS):
        samples[page := folder / f"{'-'.join(key)}.html"] = sample(*key)
        page.write_text(samples[page].html)
    print_all(folder, list(samples))
    sums = defaultdict(lambda: [0, 0])
    for program in [*BROWSERS, "pdf"]:
        for page, made in samples.items():
            right, count, is_warned = score(made, (folder / program / f"{page.stem}.pdf").read_bytes())
            if right < count:
                print(f"{program}/{page.stem}: {right} of {count}, {'warned' if is_warned else 'silent'}")
            kind = "tables" if made.rows else page.stem.partition("-")[0]
            total = sums["LibreOffice" if program == "pdf" else program, kind, "dir=rtl" in made.html]
            total[:] = total[0] + right, total[1] + count
    for (program, kind, is_rtl), (right, count) in sums.items():
        print(
            f"| {program} | {kind} | {'right to left' if is_rtl else 'left to right'} | {count:,} | {right / count:.1%} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
