"""What one call will touch. The guard judges a plan, and the call can reach nothing that its plan leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from tabwright.bridge.protocol.tabs import Tab
from tabwright.bridge.protocol.triggers import Trigger
from tabwright.events import Proposal, WhyUnsandboxed
from tabwright.store.descriptor import ElementDescriptor


class Effect(Enum):
    NONE = "none"
    READS = "reads"
    WRITES_FILES = "writes_files"
    ACTS = "acts"
    RUNS_COMMAND = "runs_command"


@dataclass(frozen=True)
class PageUse:
    """The page in a tab, or a frame of it. To leave a page is to navigate or close its tab."""

    tab_id: int
    url: str
    use: Literal["reads", "acts", "leaves"]


@dataclass(frozen=True)
class Load:
    """An address that the call requests."""

    url: str
    into: int | Literal["new_tab", "host"]  # a tab's id, or a fetch without the browser
    is_link: bool = False  # the page wrote it, so it carries nothing that the model has read


@dataclass(frozen=True)
class Isolation:
    """What a command is kept from."""

    from_files: bool = False
    is_confined: bool = False  # from the network too
    why_unsandboxed: WhyUnsandboxed | None = None


@dataclass(frozen=True)
class RoutineUse:
    """A routine that the call runs. Its steps are then judged by the routine's own permissions."""

    name: str
    addresses: Sequence[str]  # one for each of its sites
    was_named: bool  # in the user's last message
    runs_commands: bool


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A tool's own subclass also holds what it has looked up, so that what was checked is what runs."""

    effect: Effect
    detail: str = ""  # exactly what will run, for the approval card; by default the address or the arguments
    pages: Sequence[PageUse] = ()
    loads: Sequence[Load] = ()
    sends_to: Sequence[str] = ()  # pages and forms' addresses that get what the model wrote or chose
    submits_secret_to: Sequence[str] = ()  # pages whose password or card may be submitted
    typed_secrets: Sequence[str] = ()  # what it puts into password and card fields
    trigger: Trigger | None = None  # what it will press, as far as that can be seen beforehand
    runs_page_script: bool = False
    rehearses: bool = False  # it may survey a page, to show the user what a script will send
    hands_over: int | None = None  # a tab that is left to the user. Reading it afterwards has a plan of its own.
    query: str = ""  # for a search engine
    reads_workspace: bool = False
    writes_workspace: bool = False
    reads_details: bool = False  # those that are remembered
    proposal: Proposal | None = None
    routine: RoutineUse | None = None
    isolation: Isolation = Isolation()
    # For the record, and for routines.
    arguments: object = None  # as they were given; the runner adds them for the guard
    tab: Tab | None = None
    elements: Sequence[ElementDescriptor] = ()
    shows_typed_text: bool = False  # it is known that what the call types is no password or card
