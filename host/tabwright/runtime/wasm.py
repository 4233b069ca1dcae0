"""What both WASM engines share: finding a module, and what it is granted."""

import contextlib
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.runtime.adapter import WORKSPACE, Folder, Job, RuntimeAdapter, network_access
from tabwright.store.paths import Paths, private_folder
from tabwright.store.settings import Settings

EXAMPLES = Path(__file__).parent / "examples"
SHELL_SIGNS = set("|&;<>()")


class WasmRuntime(RuntimeAdapter):
    name = "wasm"

    def __init__(self, settings: Settings, paths: Paths) -> None:
        super().__init__(settings)
        wasm = settings.runtime.wasm
        self.grants = wasm.capabilities
        self.modules = Path(wasm.module_path).expanduser() if wasm.module_path else paths.data / "wasm"
        self.timeout_secs = self.grants.timeout_secs or wasm.timeout_secs
        self.memory_bytes = (self.grants.max_memory_mb or wasm.max_memory_mb) * 2**20
        self._paths = paths

    @property
    def is_confined(self) -> bool:
        return not self.grants.network

    @property
    def cache(self) -> Path:
        return private_folder(self._paths.cache / "wasm")

    def describe(self, tool: str = "") -> Phrase:
        names = sorted({file.stem for folder in (self.modules, EXAMPLES) for file in folder.glob("*.wasm")})
        folders = ", ".join(dict.fromkeys([*self.grants.filesystem_read, *self.grants.filesystem_write])) or phrase(
            "no_folder"
        )
        return phrase(
            "wasm_described",
            modules=", ".join(names),
            network=network_access(is_open=not self.is_confined),
            folders=folders,
        )

    def shell_words(self, line: str) -> list[str]:
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            words = list(lexer)
        except ValueError as error:
            raise TabwrightError("invalid_arguments", phrase("command_unreadable", cause=str(error))) from None
        if not words or Path(words[0]).name != words[0] or any(word and set(word) <= SHELL_SIGNS for word in words):
            raise TabwrightError("denied", self.describe())
        return words

    def module_file(self, command: str) -> Path:
        named = Path(command).expanduser()
        for folder in (self.modules, EXAMPLES):
            for file in (folder / f"{named}.wasm", folder / named):
                if file.is_file() and file.suffix in (".wasm", ".wat"):
                    return file
        raise TabwrightError(
            "not_found",
            phrase("wasm_module_missing", module=command, folder=str(self.modules), description=self.describe()),
        )

    def environment(self, job: Job) -> dict[str, str]:
        return {name: value for name, value in self.inherited().items() if name in self.grants.env_vars} | dict(job.env)

    @contextlib.contextmanager
    def folders(self, job: Job) -> Iterator[list[Folder]]:
        wanted = dict.fromkeys(self.grants.filesystem_read, False) | dict.fromkeys(self.grants.filesystem_write, True)
        with contextlib.ExitStack() as scratch:
            granted = list(job.options.folders)
            for text, is_writable in wanted.items():
                host = guest = Path(text).expanduser()
                if guest == Path("/tmp"):  # the real one holds sockets
                    host = Path(scratch.enter_context(tempfile.TemporaryDirectory(prefix="tabwright-")))
                elif guest.is_relative_to(WORKSPACE):
                    if not job.workspace:
                        continue
                    host = (job.workspace / guest.relative_to(WORKSPACE)).resolve()
                    if not host.is_relative_to(job.workspace.resolve()):
                        raise TabwrightError("denied", phrase("wasm_folder_leaves_workspace", folder=text))
                    host.mkdir(parents=True, exist_ok=True)
                if not host.is_dir():
                    raise TabwrightError("invalid_config", phrase("wasm_grant_not_folder", path=text))
                granted.append(Folder(host, guest.as_posix(), is_writable))
            yield granted
