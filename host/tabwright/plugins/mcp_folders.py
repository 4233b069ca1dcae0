"""What a local MCP server sees of this machine: a lasting folder of its own, and those that the user shares."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.plugins.command_line import expanded, read_command
from tabwright.plugins.tool_names import mcp_prefix
from tabwright.plugins.tool_owners import owner_id
from tabwright.runtime.adapter import Folder, Job, Options, RuntimeAdapter, in_container
from tabwright.runtime.programs import SCRIPT_KINDS, SYSTEM, named_by, needed_by
from tabwright.store.paths import Paths, private_folder, to_system
from tabwright.store.runtime_settings import McpServer, SandboxSettings

PRIVATE_MOUNT = "/var/lib/mcp"
# Without these, npx and uvx try for over a minute to reach their registries. With them, they use what they have.
OFFLINE = {"npm_config_offline": "true", "UV_OFFLINE": "1"}
MAX_NEIGHBOURS = 200  # each is a mount


class ServerFolders:
    def __init__(self, name: str, server: McpServer, paths: Paths) -> None:
        self._server, self._paths = server, paths
        # By its name alone, so that what it saved outlives a new version or argument.
        self.private = paths.data / "servers" / f"{mcp_prefix(name)}{owner_id(name)[:8]}"

    def job(self, adapter: RuntimeAdapter, keys: dict[str, str]) -> Job:
        """The command that starts the server."""
        words, variables = self._command()
        if adapter.is_confined:
            variables = OFFLINE | variables
        home = private_folder(private_folder(self.private) / "home")
        folders = self._shared() if adapter.is_isolated else []
        if adapter.can_mount_folders:
            folders.append(Folder(home, PRIVATE_MOUNT, is_writable=True))
        elif folders:
            raise TabwrightError("unavailable", phrase("mcp_folders_remote"))
        readable = []
        if adapter.sandbox:
            variables = {"HOME": PRIVATE_MOUNT} | variables
            readable = needed_by(words)
            folders = self._beside_script(words, readable) + folders
        options = Options(stdin=None, image=self._server.image, readable=readable, folders=folders)
        # An image's entry point may rely on the image's own working folder.
        working_dir = home if adapter.name == "native" else None
        return Job(words[0], words[1:], variables | keys, working_dir, options)

    def unshared(self) -> list[str]:
        """The folders that its command line or its variables name, and that it can't reach but could be given."""
        words, variables = self._command()
        texts = [*words[1:], *(word.partition("=")[2] for word in words[1:]), *variables.values()]
        named = []
        for path in (Path(to_system(text)) for text in texts):
            with contextlib.suppress(OSError, ValueError, TabwrightError):  # no path, or one that can't be shared
                if not path.is_absolute() or path.suffix in SCRIPT_KINDS or _is_within(path, SYSTEM):
                    continue
                folder = self._checked(str(path if path.is_dir() else path.parent))
                if not _is_within(folder, self._shared_paths()):
                    named.append(str(folder))
        return list(dict.fromkeys(named))

    def seen_unasked(self, rules: SandboxSettings) -> list[str]:
        """What the sandbox shows it of the user's files, though they were not shared with this server."""
        paths = [*named_by(self._command()[0][1:]), *(_path_of(text) for text in rules.writable_paths)]
        return [str(path) for path in paths if path != Path("/tmp") and not _is_within(path, self._shared_paths())]

    def delete(self) -> None:
        shutil.rmtree(self.private, ignore_errors=True)

    def _command(self) -> tuple[list[str], dict[str, str]]:
        words, variables = read_command(self._server.command or "", self._server.args)
        return words, variables | {name: expanded(value) for name, value in self._server.env.items()}

    def _shared_paths(self) -> list[Path]:
        return [_path_of(text) for text in (*self._server.folders, *self._server.writable_folders)]

    def _shared(self) -> list[Folder]:
        wanted = dict.fromkeys(self._server.folders, False) | dict.fromkeys(self._server.writable_folders, True)
        paths = {self._checked(text): is_writable for text, is_writable in wanted.items()}
        return [Folder(path, in_container(path), is_writable) for path, is_writable in paths.items()]

    def _checked(self, text: str) -> Path:
        """With Tabwright's own folders, a server could change the settings or drive the browser."""
        if not (path := _path_of(text)).is_absolute() or not path.is_dir():
            raise TabwrightError("invalid_config", phrase("mcp_folder_missing", folder=text))
        if Path.home().resolve().is_relative_to(path.resolve()):  # which holds the browsers' registration of the host
            raise TabwrightError("invalid_config", phrase("mcp_folder_is_ours", folder=text))
        for own in (self._paths.data, self._paths.config_file.parent, self._paths.cache):
            if own.resolve().is_relative_to(path.resolve()) or path.resolve().is_relative_to(own.resolve()):
                raise TabwrightError("invalid_config", phrase("mcp_folder_is_ours", folder=text))
        return path

    def _beside_script(self, words: Sequence[str], readable: Sequence[Path]) -> list[Folder]:
        """Some servers, such as the official memory server, save next to their own script.

        So a private folder stands in for the script's, and the real one's files are shown in it, read-only.
        """
        shown = [*readable, *map(Path, SYSTEM)]
        script = next(_scripts(words), None)
        if not script or not _is_within(script, shown) or _is_within(script, self._shared_paths()):
            return []
        neighbours = [path for path in script.parent.iterdir() if path.exists() and _is_within(_followed(path), shown)]
        if len(neighbours) > MAX_NEIGHBOURS or not _is_within(script.parent, shown):
            return []
        stand_in = private_folder(self.private / "program")
        _remove_old_mount_points(stand_in, script.parent)
        mounts = [Folder(path, in_container(path), is_writable=False) for path in neighbours]
        return [Folder(stand_in, in_container(script.parent), is_writable=True), *mounts]


def _path_of(text: str) -> Path:
    return Path(os.path.normpath(os.path.expanduser(to_system(text))))  # noqa: PTH111


def _is_within(path: Path, folders: Sequence[Path | str]) -> bool:
    return any(map(path.is_relative_to, folders))


def _scripts(words: Sequence[str]) -> Iterator[Path]:
    program, *arguments = map(to_system, words)
    for word in (shutil.which(program) or "", *arguments):
        with contextlib.suppress(OSError):  # too long for a path
            if Path(word).is_absolute() and Path(word).is_file() and Path(word).resolve().suffix in SCRIPT_KINDS:
                yield _followed(Path(word))


def _followed(path: Path) -> Path:
    """Where a link leads in the sandbox, in which a linked folder above it is a plain one."""
    if not path.is_symlink():
        return path
    target = Path(os.path.normpath(path.parent / path.readlink()))
    return _followed(target) if target.exists() and target.samefile(path) else path.resolve()


def _remove_old_mount_points(stand_in: Path, real: Path) -> None:
    """bubblewrap leaves an empty file or folder for each mount, which would outlive a file that an upgrade removed."""
    for path in stand_in.iterdir():
        original = real / path.name
        if path.is_symlink():
            if original.exists():
                path.unlink()
        elif path.is_dir():
            if not original.is_dir() and not any(path.iterdir()):
                path.rmdir()
        elif not original.is_file() and not path.stat().st_size:
            path.unlink()
