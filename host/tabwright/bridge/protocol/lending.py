"""Leaving a tab to the user for a while."""

from typing import Literal

from tabwright.bridge.protocol.base import BrowserCall
from tabwright.bridge.protocol.pages import Acted, Checked


class PrepareLoan(BrowserCall[None], tag="tabs.prepare_loan"):
    """Notes how the page stands, in the extension alone, and gives its dialogs back to the user."""

    page: Checked
    may_read: bool


class LendTab(BrowserCall[Literal["signed_in", "closed"]], tag="tabs.lend"):
    """The tab is the user's for as long as this call lasts. So a host that dies leaves no tab locked."""

    tab_id: int
    until_signed_in: bool


class TakeBack(BrowserCall[Acted], tag="tabs.take_back"):
    """What has changed since `PrepareLoan`."""

    page: Checked
