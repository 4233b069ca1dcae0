"""How a tool states what a call will touch. `agent.permissions` alone decides what follows from it."""

from collections.abc import Iterable, Sequence
from enum import Enum

from msgspec import Struct

from tabwright.bridge.protocol.tabs import Tab


class Effect(Enum):
    NONE = "none"
    READS = "reads"
    WRITES_FILES = "writes_files"
    ACTS = "acts"
    RUNS_COMMAND = "runs_command"


class Access(Struct, kw_only=True):
    effect: Effect
    detail: str = ""  # exactly what will run, for the approval card; by default the arguments
    tab: Tab | None = None  # the tab that is read, acted on, navigated or closed
    frame_url: str | None = None  # the frame that holds the target, if it is not the top one
    leaves_tab: bool = False  # the call navigates or closes `tab`, which counts as acting if it is the user's
    fetches: str | None = None  # a URL that the model chose, for the host to fetch
    opens: str | None = None  # a URL that the model chose, for a tab
    sends: bool = False  # what the model wrote or chose (a value, an upload, a script) goes into the page
    form_urls: list[str] = []  # where the form that takes it can be sent
    submits_secret: bool = False  # a form that holds a password or a card is submitted
    reads_workspace: bool = False
    isolated: bool = False  # the command is kept from the user's files
    confined: bool = False  # the command is isolated and offline
    # Filled in by the toolbox.
    tool: str = ""
    arguments: object = None


class Guard:
    """The checks that can only be made while a call runs. This one allows everything."""

    def for_call(self) -> "Guard":
        """The guard of one call, which remembers what that call was granted."""
        return self

    async def admit(self, access: Access) -> None:
        """Returns if the call may go ahead, perhaps after asking the user. Raises `denied` if not."""

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        """Before each connection of a fetch, redirects too. `addresses` is empty behind the user's proxy.

        It may ask the user, as may `admit_arrival`, so call both off the clock.
        """

    async def admit_arrival(self, tab: Tab) -> None:
        """Before a result shows a page that a redirect or an action led to. Raises `denied` if it may not."""

    def blocked_sites(self) -> list[str]:
        """Hosts whose frames are never read or acted on. Each stands for its subdomains too."""
        return []

    def redact(self, tab: Tab) -> dict[str, object] | None:
        """All that a model may know of a tab outside its scope. None if it may know everything."""
        return None

    def opened(self, tab_id: int) -> None:
        """The conversation opened this tab, so it is its own."""

    def saw_links(self, urls: Iterable[str], tab: Tab | None = None) -> None:
        """URLs that the model did not write: from a search or a public page, or else from this tab."""
