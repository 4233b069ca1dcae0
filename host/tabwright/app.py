"""The one place that wires the services together."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, closing
from typing import Any

from msgspec import Raw

from tabwright.agent.conversations import Conversations
from tabwright.agent.toolbox import Toolbox
from tabwright.bridge.cli_socket import RemoteBrowser, SocketServer
from tabwright.bridge.link import BrowserLink, OwnBrowser
from tabwright.bridge.peer import Answer, Peer
from tabwright.models.embedded.model_cache import ranking_model
from tabwright.models.factory import Models
from tabwright.plugins.catalog import Plugins
from tabwright.ranking.ranker import Ranker
from tabwright.routines.access import RoutinesForTools
from tabwright.runtime.factory import Runtimes
from tabwright.service.handler import App, Dispatcher
from tabwright.store.config import Config
from tabwright.store.logs import start_log
from tabwright.store.paths import Paths
from tabwright.store.secrets import Secrets
from tabwright.tools.services import Services
from tabwright.web.client import Web
from tabwright.workspace.files import Workspace


@asynccontextmanager
async def open_app(paths: Paths, browser: BrowserLink) -> AsyncIterator[App]:
    config, secrets = Config(paths), Secrets()
    async with AsyncExitStack() as stack:
        models = await stack.enter_async_context(aclosing(Models(config, secrets, paths)))
        web = await stack.enter_async_context(aclosing(Web(config, secrets, browser)))
        runtimes = await stack.enter_async_context(aclosing(Runtimes(config, paths)))
        workspace = await stack.enter_async_context(aclosing(Workspace(paths, browser)))
        ranker = await stack.enter_async_context(aclosing(Ranker(ranking_model)))
        routines = RoutinesForTools()
        services = Services(paths, config, secrets, browser, models, web, runtimes, workspace, ranker, routines)
        plugins = await stack.enter_async_context(aclosing(Plugins(services)))
        toolbox = Toolbox(services, plugins)
        conversations = await stack.enter_async_context(aclosing(Conversations(services, toolbox)))
        routines.services, routines.conversations = services, conversations
        yield App(services, plugins, toolbox, conversations)


@asynccontextmanager
async def command_line_app(browser_name: str | None = None) -> AsyncIterator[App]:
    """The same agent in a command's own process, which uses a running browser when a tool needs one."""
    paths = Paths.from_environment()
    start_log(paths)
    async with aclosing(RemoteBrowser(paths, browser_name)) as browser, open_app(paths, browser) as app:
        yield app


@asynccontextmanager
async def serve_browser(peer: Peer, browser_name: str) -> AsyncIterator[Answer]:
    """A browser's own host. Gives what answers the extension."""
    paths = Paths.from_environment()
    start_log(paths)
    async with open_app(paths, OwnBrowser(peer)) as app, aclosing(Dispatcher(app)) as dispatcher:

        async def answer_client(method: str, call: Raw) -> Any:
            return await (
                dispatcher.answer(method, call) if dispatcher.serves_socket(method) else peer.request_raw(call)
            )

        async def answer_extension(method: str, call: Raw) -> Any:
            if method == "focused":
                server.focus()
                return None
            return await dispatcher.answer(method, call)

        with closing(SocketServer(paths, browser_name, answer_client)) as server:
            app.services.runtimes.start()
            app.services.workspace.start()
            dispatcher.start_jobs()
            yield answer_extension
