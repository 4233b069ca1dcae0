"""An upgraded host brings the extension's folder along."""

import asyncio

from tabwright.bridge.protocol.base import ExtensionPlaced
from tabwright.browsers.extension import refresh_placed
from tabwright.service.handler import App, Job


@Job
async def update_extension_folder(app: App) -> None:
    await asyncio.to_thread(refresh_placed, app.services.paths)
    app.services.browser.notify(ExtensionPlaced())
