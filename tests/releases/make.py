"""Makes a release store some data, and keeps it in tests/releases/COMMIT: python -m tests.releases.make COMMIT

Run it once for a release, with the environment's Python, and with Node and Chromium on the PATH. Ids and times differ
in each run, and the tests spell them out, so a folder is never made again or edited. If a change of format breaks a
test, the product needs a migration.
"""

import getpass
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.releases.release import FOLDER, ROOT, build


def make(commit):
    kept = FOLDER / commit
    if kept.exists():
        sys.exit(f"{kept} exists. A release's data is made only once.")
    with tempfile.TemporaryDirectory() as scratch:
        code, home, draft = (Path(scratch, name) for name in ("code", "home", "draft"))
        build(commit, code)
        search_path = os.pathsep.join(map(str, [code / "host", code, ROOT]))
        command = [sys.executable, "-P", "-m", "tests.releases.use", home]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": search_path}, cwd=scratch, check=True)
        collect(home, draft)
        refuse_traces(draft, [scratch, str(ROOT), str(Path.home()), getpass.getuser(), socket.gethostname()])
        shutil.copytree(draft, kept)


def collect(home, folder):
    data = home / "tabwright"
    for name in ("routines", "workspaces"):
        shutil.copytree(data / name, folder / name, ignore=shutil.ignore_patterns("lock", "reserve"))
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()  # as it would be in a clone
    shutil.copy(data / "config.toml", folder)
    for name in ("export.json", "answers.json"):
        shutil.copy(home / name, folder)
    with closing(sqlite3.connect(data / "history/history.db")) as database:
        script = "".join(f"{statement};\n" for statement in dump(database))
        with closing(sqlite3.connect(folder.with_suffix(".db"))) as copy:
            copy.executescript(script)
            assert contents(copy) == contents(database), "The dump loses something."
    (folder / "history.sql").write_text(script, encoding="utf-8")


def dump(database):
    """Unlike `iterdump`, it keeps the version and a full-text table's row ids, and writes JSON blobs legibly."""
    for pragma in ("journal_mode", "user_version"):
        [(value,)] = database.execute(f"PRAGMA {pragma}")
        yield f"PRAGMA {pragma} = {value}"
    yield "BEGIN"
    own = tables(database)
    for table, statement in database.execute("SELECT tbl_name, sql FROM sqlite_schema WHERE sql IS NOT NULL"):
        if table in own and table != "sqlite_sequence":
            yield statement
    for table in own:
        if table == "sqlite_sequence":
            yield "DELETE FROM sqlite_sequence"
        rows = database.execute(f"SELECT {'rowid AS rowid, ' if own[table] == 'virtual' else ''}* FROM {table}")
        columns = ", ".join(column[0] for column in rows.description)
        for row in rows:
            yield f"INSERT INTO {table} ({columns}) VALUES ({', '.join(map(literal, row))})"
    yield "COMMIT"


def tables(database):
    """The kind of each by name, with the counters last. SQLite fills a full-text table's shadow tables by itself."""
    query = """SELECT name, type FROM pragma_table_list WHERE schema = 'main' AND type != 'shadow'
        AND name != 'sqlite_schema' ORDER BY name = 'sqlite_sequence', name"""
    return dict(database.execute(query))


def literal(value):
    if isinstance(value, bytes):
        return f"CAST({literal(value.decode())} AS BLOB)"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else repr(value)


def contents(database):
    schema = sorted(database.execute("SELECT name, sql FROM sqlite_schema"))
    return schema, {table: database.execute(f"SELECT * FROM {table}").fetchall() for table in tables(database)}


def refuse_traces(folder, traces):
    """Nothing about the machine that made the data may be committed."""
    for path in folder.rglob("*"):
        content = os.fsencode(path.relative_to(folder)) + b"\n" + (path.read_bytes() if path.is_file() else b"")
        for trace in traces:
            assert not re.search(rb"(?<!\w)%b(?!\w)" % re.escape(trace.encode()), content), f"{path} holds {trace}."


if __name__ == "__main__":
    make(sys.argv[1])
