"""Commands in Docker: each in a container that no other has used."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator
from typing import TYPE_CHECKING, Any

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.runtime import docker_daemon
from tabwright.runtime.adapter import Job, Running, RuntimeAdapter, Sink, network_access
from tabwright.store.settings import Settings
from tabwright.threads import in_thread

if TYPE_CHECKING:
    from tabwright.runtime.docker_container import Container, Daemon, Shape

HOW_TO_GET = phrase("get_docker")
CONNECT_SECS = 10
# A command-line run ends within this, and so starts no spare.
SPARE_DELAY_SECS = 0.05
SPARE_IDLE_SECS = 600


class DockerRuntime(RuntimeAdapter):
    name = "docker"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._docker = settings.runtime.docker
        self._daemon: Daemon | None = None
        self._shell_less: set[str] = set()
        self._chores: set[asyncio.Task[Any]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self.spare: tuple[Shape, asyncio.Task[Container]] | None = None

    @property
    def is_confined(self) -> bool:
        return self._docker.network == "none"

    @property
    def can_mount_folders(self) -> bool:
        return not (self._daemon and self._daemon.is_remote)

    def describe(self, tool: str = "") -> Phrase:
        docker = self._docker
        network = network_access(is_open=not self.is_confined)
        files = (
            phrase("workspace_at", folder=docker.workspace_mount_path)
            if docker.mount_workspace
            else phrase("no_workspace")
        )
        return phrase(
            "docker_described", image=docker.tool_images.get(tool, docker.image), network=network, workspace=files
        )

    def shell_words(self, line: str) -> list[str]:
        return ["/bin/sh", "-c", line]

    async def problem(self) -> Phrase | None:
        try:
            self._daemon = self._daemon or await asyncio.wait_for(in_thread(self._connect), CONNECT_SECS)
        except TabwrightError as error:
            return error.phrase
        except Exception as error:  # the SDK passes on those of SSH and TLS as they are
            return phrase("docker_silent", cause=str(error)[-160:] or type(error).__name__, remedy=HOW_TO_GET)
        return None

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        if problem := await self.problem():
            raise TabwrightError("unavailable", problem)
        stop = threading.Event()
        starting = self._chore(self._started(job, stop))
        try:
            container = await asyncio.shield(starting)
        except asyncio.CancelledError:
            stop.set()
            self._chore(_discard(starting))
            raise
        return _Execution(
            container, in_thread(lambda: container.run_to_end(job.options.stdin, stdout, stderr)), self._ended
        )

    async def aclose(self) -> None:
        while self._chores or self.spare:
            self._drop_spare()
            await asyncio.gather(*self._chores, return_exceptions=True)
        self._drop_spare()

    def _connect(self) -> "Daemon":
        if not (address := docker_daemon.address_of(self._docker.socket)):
            raise TabwrightError("unavailable", phrase("docker_not_found", remedy=HOW_TO_GET))
        from tabwright.runtime.docker_container import Daemon

        api = docker_daemon.connect(address)
        docker_daemon.remove_orphans(api)
        return Daemon(address, api, "rootless" in str(api.info().get("SecurityOptions")))

    async def _started(self, job: Job, stop: threading.Event) -> "Container":
        from tabwright.runtime.docker_container import Shape

        docker, options = self._docker, job.options
        image = docker.tool_images.get(options.tool) or options.image or docker.image
        workspace = job.workspace if docker.mount_workspace else None
        shape = Shape(image, workspace, tuple(options.readable), tuple(options.folders))
        folder = job.working_dir_under(docker.workspace_mount_path) if shape.workspace else None
        env = {name: value for name, value in self.inherited().items() if name not in ("PATH", "HOME")} | dict(job.env)
        words = [shape.translated(word) for word in (job.command, *job.args)]

        def run_in(container: "Container") -> "Container":
            try:
                if not stop.is_set():
                    container.execute(words, env, folder)
            except BaseException:
                container.remove(was_used=False)
                raise
            return container

        if self.spare and self.spare[0] == shape and options.stdin is not None:
            (_, ready), self.spare = self.spare, None
            with contextlib.suppress(Exception):  # such as one that a restart of the daemon ended
                spare = await ready
                return await in_thread(lambda: run_in(spare))
        with _translated():
            await self._obtain(image, options.on_status, stop)
            if options.stdin is not None and (waiting := await in_thread(lambda: self._waiting(shape))):
                return await in_thread(lambda: run_in(waiting))
            container = self._container(shape)
            await in_thread(lambda: container.start_directly(words, env, folder))
            return container

    def _container(self, shape: "Shape") -> "Container":
        from tabwright.runtime.docker_container import Container

        assert self._daemon
        return Container(self._daemon, self._docker, shape)

    def _waiting(self, shape: "Shape") -> "Container | None":
        """None for an image that has no shell."""
        from docker.errors import APIError

        if shape.image in self._shell_less:
            return None
        try:
            (container := self._container(shape)).start_waiting()
        except APIError as error:
            if "/bin/sh" not in str(error):
                raise
            self._shell_less.add(shape.image)
            return None
        return container

    async def _obtain(
        self, image: str, on_status: Callable[[Phrase, float | None], None], stop: threading.Event
    ) -> None:
        from docker.errors import ImageNotFound

        assert self._daemon
        api, loop = self._daemon.api, asyncio.get_running_loop()

        def tell(said: Phrase, fraction: float | None) -> None:
            loop.call_soon_threadsafe(on_status, said, fraction)

        try:
            await in_thread(lambda: api.inspect_image(image))
        except ImageNotFound:
            if not self._docker.auto_pull:
                raise TabwrightError("unavailable", phrase("docker_pull_off", image=image)) from None
            if failure := await in_thread(lambda: docker_daemon.pull(api, image, tell, stop)):
                raise TabwrightError("unavailable", phrase("docker_pull_failed", image=image, cause=failure)) from None

    def _ended(self, container: "Container") -> None:
        async def remove() -> None:
            await in_thread(container.remove)

        self._chore(remove())
        if container.shape.image not in self._shell_less:
            self._set_timer(SPARE_DELAY_SECS, lambda: self._prepare_spare(container.shape))

    def _prepare_spare(self, shape: "Shape") -> None:
        async def prepare() -> "Container":
            await in_thread((container := self._container(shape)).start_waiting)
            return container

        if not self.spare or self.spare[0] != shape:
            self._drop_spare()
            self.spare = shape, self._chore(prepare())
        self._set_timer(SPARE_IDLE_SECS, self._drop_spare)

    def _drop_spare(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.spare:
            self._chore(_discard(self.spare[1]))
            self.spare = None

    def _set_timer(self, seconds: float, action: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, action)

    def _chore(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._chores.add(task := asyncio.create_task(work))
        task.add_done_callback(self._chores.discard)
        return task


class _Execution:
    def __init__(
        self, container: "Container", ending: "asyncio.Future[int]", ended: Callable[["Container"], None]
    ) -> None:
        self._container, self._ending, self._ended = container, ending, ended
        ending.add_done_callback(lambda future: future.exception())  # a container that was ended has no exit code

    async def write(self, data: bytes) -> None:
        await in_thread(lambda: self._container.write(data))

    async def wait(self) -> int:
        with _translated():
            return await asyncio.shield(self._ending)

    async def end(self) -> None:
        try:
            with _translated():
                if not self._ending.done():
                    await in_thread(self._container.kill)
                await in_thread(self._container.copy_out)
        finally:
            self._ended(self._container)


async def _discard(starting: "asyncio.Task[Container]") -> None:
    with contextlib.suppress(Exception):
        container = await starting
        await in_thread(lambda: container.remove(was_used=False))


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    from docker.errors import DockerException
    from requests import RequestException

    try:
        yield
    except (DockerException, RequestException, ValueError) as error:
        raise TabwrightError(
            "unavailable", phrase("docker_failed", cause=str(getattr(error, "explanation", None) or error))
        ) from None
