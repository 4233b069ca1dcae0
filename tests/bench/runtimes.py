"""A command that does nothing, on each backend: python -m tests.bench.runtimes (as root, for Docker)"""

import asyncio
import subprocess
from contextlib import aclosing, closing

from tabwright.runtime.factory import create_runtime
from tabwright.runtime.sandbox import ISOLATION
from tests.bench.measuring import medians, report, scratch_home
from tests.support.browser import Browser
from tests.support.docker_daemon import IMAGE, DockerDaemon

NOTHING = '(module (memory (export "memory") 1) (func (export "_start")))'
BARE_BWRAP = [
    *(
        "bwrap",
        *ISOLATION,
        "--clearenv",
        "--ro-bind",
        "/usr",
        "/usr",
        "--tmpfs",
        "/tmp",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ),
    *(word for name in ("bin", "lib", "lib64") for word in ("--symlink", f"usr/{name}", f"/{name}")),
]


def running(*words):
    return lambda: subprocess.run(words, capture_output=True, check=True)


async def compare(home, settings, command, peer, label, target, rounds=300, before=None):
    home.paths.config_file.unlink(missing_ok=True)
    home.configure(settings)
    async with aclosing(await create_runtime(home.config.settings)) as adapter:

        async def ours():
            assert (await adapter.execute(command, [], {}, home.user_home, 60)).exit_code == 0

        report(label, *await medians(rounds, before, ours=ours, theirs=peer), target)


async def main(home):
    native = {"runtime.backend": "native"}
    await compare(
        home,
        native | {"security.sandbox.backend": "none"},
        "/bin/true",
        running("/bin/true"),
        "Native, against `subprocess.run`",
        1.5,
    )
    await compare(home, native, "/bin/true", running(*BARE_BWRAP, "/bin/true"), "Sandboxed, against bare `bwrap`", 1.3)
    (module := home.folder / "nothing.wat").write_text(NOTHING)
    await compare(
        home, {"runtime.backend": "wasm"}, str(module), running("/bin/true"), "wasmtime, against a native process", 1
    )
    with closing(DockerDaemon()) as daemon:
        settings = {"runtime.backend": "docker", "runtime.docker.socket": daemon.socket, "runtime.docker.image": IMAGE}
        peer = running(daemon.command, "-H", f"unix://{daemon.socket}", "run", "--rm", "--network=none", IMAGE, "true")
        await compare(
            home,
            settings,
            "true",
            peer,
            "Docker with its spare, against `docker run --rm`",
            0.25,
            12,
            lambda: asyncio.sleep(1),
        )

    home.paths.config_file.unlink()
    with closing(Browser("chromium", home)) as browser:
        [empty] = await medians(100, shell=lambda: browser.call("shell", command="true"))
        browser.call(
            "shell", command="for d in $(seq 10); do mkdir $d; for f in $(seq 100); do echo $f > $d/$f; done; done"
        )
        assert len(browser.call("opfs_list", path="10")) == 100
        await asyncio.sleep(5)
        [full] = await medians(100, shell=lambda: browser.call("shell", command="true"))
        report("Sandboxed `shell` with 1,000 files, against none", full, empty, 2)


with scratch_home() as scratch:
    asyncio.run(main(scratch))
