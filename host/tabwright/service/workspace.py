"""The mirror, for the Files screen and for a command-line run that is about to end."""

from tabwright.bridge.protocol.workspace import CatchUp
from tabwright.service.handler import App, handler


@handler
async def catch_up(call: CatchUp, app: App) -> None:
    if call.wait:
        await app.services.workspace.flush_mirror()
    else:
        app.services.workspace.start()
