"""Reaching a Docker daemon, and keeping it tidy. Everything here blocks."""

import contextlib
import os
import socket
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabwright.phrases import Phrase, phrase, verbatim

if TYPE_CHECKING:
    from docker import APIClient

DEFAULT_SOCKET = "/var/run/docker.sock"
OWNER_LABEL = "org.tabwright.owner"
TIMEOUT_SECS = 60


def address_of(configured: str | None) -> str | None:
    """None where there is plainly no daemon, which saves importing the SDK."""
    address = (configured or os.environ.get("DOCKER_HOST") or _context_address()).strip()
    if "://" in address and not address.startswith("unix://"):
        return address
    path = Path(address.removeprefix("unix://")).expanduser()
    return f"unix://{path}" if path.exists() else None


def connect(address: str | None) -> "APIClient":
    import docker
    from docker.utils import kwargs_from_env

    options: dict[str, Any] = kwargs_from_env() | {"base_url": address, "timeout": TIMEOUT_SECS}
    return docker.APIClient(**options)


def owner(pid: int) -> str | None:
    """Names a living process in a way that no later one can share."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        # Linux counts a start from the boot, whose time moves with the clock. Elsewhere the start itself is fixed.
        started = psutil.Process(pid).create_time() - (psutil.boot_time() if sys.platform == "linux" else 0)
        return f"{_machine()} {pid} {int(round(started, 2))}"
    return None


def remove_orphans(api: "APIClient") -> None:
    """Only those of this machine: whether another's owner lives can't be told from here."""
    from docker.errors import APIError

    for container in api.containers(all=True, filters={"label": OWNER_LABEL}):
        label: str = container["Labels"][OWNER_LABEL]
        machine, pid, *_ = [*label.split(), "", ""]
        if machine == _machine() and pid.isdecimal() and owner(int(pid)) != label:
            with contextlib.suppress(APIError):
                api.remove_container(container["Id"], v=True, force=True)


def pull(
    api: "APIClient", image: str, tell: Callable[[Phrase, float | None], None], stop: threading.Event
) -> Phrase | None:
    """Gives the registry's error, if any."""
    layers: dict[str, dict[str, int]] = {}
    tell(phrase("docker_pulling", image=image), None)
    for line in api.pull(image, stream=True, decode=True):
        if stop.is_set() or "error" in line:
            return verbatim(str(line["error"])) if "error" in line else phrase("pull_stopped")
        if line.get("status") == "Downloading" and line["progressDetail"].get("total"):
            layers[line["id"]] = line["progressDetail"]
            done, total = (sum(layer.get(key, 0) for layer in layers.values()) for key in ("current", "total"))
            tell(phrase("docker_pulling", image=image), done / total)
    return None


def _machine() -> str:
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()}/{namespace.readlink() if namespace.exists() else ''}".replace(" ", "_")


def _context_address() -> str:
    settings = Path(os.environ.get("DOCKER_CONFIG", Path.home() / ".docker"))
    if (settings / "contexts").exists():
        from docker import ContextAPI

        named = os.environ.get("DOCKER_CONTEXT")
        context = ContextAPI.get_context(named) if named else ContextAPI.get_current_context()
        if context and context.Host and context.Name != "default":
            return str(context.Host)
    return "npipe:////./pipe/docker_engine" if sys.platform == "win32" else DEFAULT_SOCKET
