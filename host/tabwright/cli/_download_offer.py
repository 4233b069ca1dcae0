"""Asks in the terminal before the default embedded model is downloaded."""

import sys

from tabwright.cli._terminal import Display, Keyboard
from tabwright.service.handler import App


async def offer_download(app: App, display: Display, keyboard: Keyboard) -> None:
    """If the user declines or can't be asked, the run that follows fails with the remedy."""
    saved = app.services.config.settings.model
    if saved.provider != "local" or saved.name or not sys.stdin.isatty():
        return
    from tabwright.models.embedded.weights import size_text

    weights = app.services.models.weights()
    state = await weights.sized()
    if state.phase != "absent":
        return
    if not state.total_bytes:
        display.line(str(state.error or ""), fg="yellow")
        return
    display.line(f"The embedded model {weights.name} is not downloaded yet. `tabwright model list` shows others.")
    answer = await keyboard.read(f"Download {size_text(state.total_bytes - state.done_bytes)} now? [y/N] ")
    if (answer or "").lower() in ("y", "yes"):
        await weights.obtain(display.show)
        display.line("")
