"""An echo, for diagnosis."""

from tabwright.bridge.protocol.base import Echo
from tabwright.service.handler import App, handler


@handler
async def echo(call: Echo, app: App) -> str:
    return call.text
