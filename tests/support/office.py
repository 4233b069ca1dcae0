"""LibreOffice, which writes the documents that tests read and opens those that Tabwright writes."""

import subprocess

from tests.support.browser import program


def convert(files, target, folder, *options):
    """Gives the new files. `target` is an ending, perhaps with a filter after a colon."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    out = folder / target.partition(":")[0]
    command = [program("soffice"), profile, "--headless", *options, "--convert-to", target, "--outdir", out, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=150)
    return [out / f"{file.stem}.{out.name}" for file in files]
