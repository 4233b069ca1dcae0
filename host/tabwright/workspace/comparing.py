"""What commands have changed since the record. It reads files, so it blocks, and it changes nothing."""

from dataclasses import dataclass, field

from tabwright.workspace.folder import Folder
from tabwright.workspace.record import Agreed, digest_of
from tabwright.workspace.stamps import FOLDER, Stamp, for_the_record, stamp_of_open


@dataclass
class Comparison:
    changed: set[str] = field(default_factory=set)
    # Files with another stamp and the same content, as after `touch` or `chmod`.
    restamped: dict[str, Agreed] = field(default_factory=dict)


def with_other_stamps(present: dict[str, Stamp], entries: dict[str, Agreed]) -> dict[str, Stamp]:
    return {path: stamp for path, stamp in present.items() if path not in entries or entries[path].stamp != stamp}


def compare(folder: Folder, present: dict[str, Stamp], entries: dict[str, Agreed]) -> Comparison:
    comparison = Comparison()
    for path, stamp in with_other_stamps(present, entries).items():
        old = entries.get(path)
        could_be_same = old and old.stamp and old.digest and stamp != FOLDER and stamp.size == old.stamp.size
        if old and could_be_same and (now := examine(folder, path)) and now.digest == old.digest:
            comparison.restamped[path] = now
        else:
            comparison.changed.add(path)
    return comparison


def examine(folder: Folder, path: str) -> Agreed | None:
    """None if it is no file that can be read."""
    try:
        with folder.open(path) as file:
            return Agreed(for_the_record(stamp_of_open(file.fileno())), digest_of(file))
    except OSError:
        return None
