"""A scratch user, so that no test reaches the real one's profile, keyring, Docker daemon or keys."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.secrets import is_secret_variable

MODEL_CACHE = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
PREFIXES = Path(__file__).parents[2] / "dist/prefixes"
FOREIGN = (
    "DISPLAY",
    "WAYLAND_",
    "XDG_",
    "DOCKER_",
    "DBUS_",
    "OLLAMA_",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
)


class Home:
    python = (sys.executable,)

    def __init__(self, folder):
        self.folder = Path(folder)
        self.user_home = self.folder / "user"
        self.user_home.mkdir(parents=True, exist_ok=True)
        self.paths = Paths.under(self.folder / "tabwright")
        self.paths.data.mkdir(exist_ok=True)
        self.config = Config(self.paths)
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not is_secret_variable(name) and not name.upper().startswith(FOREIGN)
        } | {
            "HOME": str(self.user_home),
            "TABWRIGHT_HOME": str(self.paths.data),
            "HF_HOME": MODEL_CACHE,
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/no-bus",
            "DOCKER_HOST": f"unix://{self.folder}/no-docker.sock",
        }
        if sys.platform == "win32":
            self.environment |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.user_home))

    def configure(self, changes):
        """By dotted key: `{"permissions.mode": "auto"}`."""
        self.config.update(changes)

    def keep_prefixes(self):
        """Shares what the embedded model has read with other runs, since reading it anew takes minutes."""
        PREFIXES.mkdir(parents=True, exist_ok=True)
        self.paths.cache.mkdir(exist_ok=True)
        if not (link := self.paths.cache / "prefixes").exists():
            link.symlink_to(PREFIXES)

    def run(self, *arguments, input="", timeout=120):
        """The `tabwright` command, to its end."""
        command = [*self.python, "-m", "tabwright", *map(str, arguments)]
        return subprocess.run(
            command, input=input, env=self.environment, capture_output=True, encoding="utf-8", timeout=timeout
        )

    def spawn(self, *arguments, **options):
        command = [*self.python, "-m", "tabwright", *map(str, arguments)]
        usual = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": self.environment}
        return subprocess.Popen(command, encoding="utf-8", **usual | options)


class Calls:
    """A running `tabwright call -`. Calling it runs a tool: `calls("open_tab", url=...)`."""

    def __init__(self, home, *options, **variables):
        self.environment = dict(home.environment)
        self.process = home.spawn("call", "-", *options, env=home.environment | variables)

    def __call__(self, tool, /, **arguments):
        print(json.dumps({"tool": tool, "arguments": arguments}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self):
        try:
            self.process.communicate(timeout=10)
        finally:
            self.process.kill()
