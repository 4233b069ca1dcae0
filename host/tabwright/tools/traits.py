"""What routines, receipts and undo know of a tool, in place of its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Arguments = Mapping[str, Any]


def never(arguments: Arguments) -> bool:
    return False


def always(arguments: Arguments) -> bool:
    return True


@dataclass(frozen=True, kw_only=True)
class Traits:
    # Whether this call may set something off on its page, as a button does and a typed letter doesn't.
    presses: Callable[[Arguments], bool] = never
    shows_outcome: bool = False  # its page is looked at afterwards
    only_moves: bool = False  # it changes where the browser is or what it shows, and nothing else
    opens_tab: bool = False
    closes_tab: bool = False
    brings_to_front: bool = False
    waits: bool = False
    calls_tools: Literal["script", "agent"] | None = None
    runs_routine: bool = False
    # Gives the single calls that it stands for, one for each of its targets.
    parts: Callable[[Arguments], list[tuple[str, dict[str, Any]]]] | None = None
    # Gives its arguments as a routine repeats them on other data.
    for_routine: Callable[[Arguments], dict[str, Any]] = dict

    # These name an argument.
    typed: str = ""  # what it types into its target
    sets_value: bool = False  # `typed` replaces what the field held, so doing it twice does no harm
    uploads: str = ""  # the workspace file that it gives to its target
    key: str = ""  # the one key that it presses
    text: str = ""  # plain text, in which an input may stand
    code: str = ""
    address: str = ""

    # These are about its result.
    reading: str = ""  # the field that holds what it has read
    reads_page: bool = False  # that is a page's whole text, and no data that was asked for
    is_watchable: bool = False  # it can be read again, and compared
    names_region: bool = False  # its selectors name parts of a page, which its plan doesn't describe
    is_users_answer: bool = False
    is_picture: bool = False
