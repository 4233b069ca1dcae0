"""LibreOffice, which writes the documents that tests read and opens those that Tabwright writes."""

import subprocess

from tests.support.browser import program

LOCALE_SETTING = """<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{}</value></prop></item></oor:items>"""


def use_locale(folder, locale):
    """For later conversions in that folder."""
    (folder / "profile/user").mkdir(parents=True, exist_ok=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(LOCALE_SETTING.format(locale))


def convert(files, target, folder, *options):
    """Gives the new files. `target` is an ending, perhaps with a filter after a colon."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    out = folder / target.partition(":")[0]
    command = [program("soffice"), profile, "--headless", *options, "--convert-to", target, "--outdir", out, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=150)
    return [out / f"{file.stem}.{out.name}" for file in files]
