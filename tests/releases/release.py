"""An earlier release: its code, from the git history, and the data that it stored, from the folder of its name."""

import io
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

from tests.support.site import Response

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[1]
SOURCES = ("host", "extension", "manifests", "build/bundle.mjs", "package.json", "tsconfig.json", "tests/support")


def build(commit, folder):
    """Unpacks a commit and bundles its extension. It runs on the packages that are installed for today's code."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit, *SOURCES], capture_output=True)
    assert archive.returncode == 0, (
        f"The release {commit} must be in this clone's history. In a shallow clone, run `git fetch --unshallow`.\n"
        f"{archive.stderr.decode()}"
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as sources:
        sources.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it since 3.11.4
        sources.extractall(folder)
    (folder / "node_modules").symlink_to(ROOT / "node_modules")
    node = shutil.which("node")
    assert node, "node is not on the PATH. build/test puts it there."
    subprocess.run([node, folder / "build/bundle.mjs"], check=True)


def restore(commit, data):
    """Puts a release's config, history and routines into a data folder, in place of any config and history."""
    stored = FOLDER / commit
    shutil.copy(stored / "config.toml", data)
    shutil.copytree(stored / "routines", data / "routines", dirs_exist_ok=True)
    shutil.rmtree(data / "history", ignore_errors=True)
    (data / "history").mkdir(mode=0o700)
    with closing(sqlite3.connect(data / "history/history.db")) as database:
        database.executescript((stored / "history.sql").read_text(encoding="utf-8"))


def serve_made_up_hosts(home, site):
    """Makes `site` the proxy of a user's programs. Stored addresses then need no port, and work again in any test."""
    home.environment |= {"HTTP_PROXY": site.origin, "NO_PROXY": "localhost,127.0.0.1"}
    site.add("http://shop.example/order", ORDER_FORM)
    site.add("http://shop.example/sent", "<title>Sent</title>Thanks")
    site.add("http://news.example/", "<title>News</title>Ferries run")
    site.add("http://hall.example/book", BOOKING_FORM)
    site.add("http://hall.example/booked", answer_booking)
    site.add("http://hall.example/price", "<title>Price</title><p>A seat costs 12 euros.</p>")


def answer_booking(request):
    """Two guests stand for a refusal and for an answer that leaves the outcome open."""
    [guest] = parse_qs(request.body.decode())["guest"]
    if guest == "Refused":
        return Response("<title>Sorry</title>The hall is full.", status=409)
    if guest == "Unsure":
        return Response("<title>Gateway</title>No answer", status=504)
    return f"<title>Booked</title><h1>Booking</h1><p>Thank you, {guest}. Your seat was saved.</p>"


ORDER_FORM = "<title>Order</title><form action=/sent><label>Name <input name=name></label><button>Order</button></form>"
BOOKING_FORM = """<title>Book</title><form method=post action=/booked onsubmit="return confirm('Book this seat?')">
<label>Guest <input name=guest></label>
<label>Seat <select name=seat><option>Stalls<option>Balcony</select></label>
<button>Book</button></form>"""
