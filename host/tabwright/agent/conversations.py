"""The conversations that this process has open."""

from tabwright.agent.toolbox import Toolbox
from tabwright.plugins.catalog import Plugins
from tabwright.tools.parts import Parts


class Conversations:
    def __init__(self, parts: Parts, plugins: Plugins, toolbox: Toolbox) -> None:
        self._parts, self._plugins, self._toolbox = parts, plugins, toolbox

    async def aclose(self) -> None:
        pass
