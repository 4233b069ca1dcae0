import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tabwright.runtime.adapter import Options
from tabwright.runtime.factory import create_runtime
from tests.support.docker_daemon import IMAGE, DockerDaemon


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("programs"), Path(__file__).with_name("probe.c")
    subprocess.run(["clang", "-static", "-O1", "-o", folder / "probe", source], check=True)
    subprocess.run(["clang", "--target=wasm32-wasi", "-O1", "-o", folder / "probe.wasm", source], check=True)
    return folder


@pytest.fixture(scope="session")
def daemon():
    with closing(DockerDaemon()) as daemon:
        yield daemon


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("runtime"))


@pytest.fixture
def settings_of(request, programs):
    def settings_of(name):
        if name in ("docker", "remote"):
            daemon = request.getfixturevalue("daemon")
            socket = daemon.socket if name == "docker" else daemon.remote
            return {"runtime.backend": "docker", "runtime.docker.socket": socket, "runtime.docker.image": IMAGE}
        if name in ("wasmtime", "wasmer"):
            return {"runtime.backend": "wasm", "runtime.wasm.engine": name, "runtime.wasm.module_path": str(programs)}
        return {"runtime.backend": "native", "security.sandbox.backend": "none" if name == "native" else name}

    return settings_of


class Probe:
    """Runs probe.c on one backend: `await probe("exit", 3)`."""

    def __init__(self, adapter, workspace):
        self.adapter, self.workspace = adapter, workspace

    async def __call__(self, *args, env=None, timeout=60, **options):
        command = "probe" if self.adapter.name == "wasm" else "./probe"
        return await self.adapter.execute(
            command, list(map(str, args)), env or {}, self.workspace, timeout, Options(**options)
        )


@pytest.fixture
async def probe_on(home, programs, settings_of, tmp_path):
    shutil.copy(programs / "probe", tmp_path)
    adapters = []

    async def probe_on(name, changes=None):
        home.paths.config_file.unlink(missing_ok=True)
        home.configure(settings_of(name) | (changes or {}))
        adapters.append(await create_runtime(home.config.settings))
        return Probe(adapters[-1], tmp_path)

    yield probe_on
    for adapter in adapters:
        await adapter.aclose()
