"""A private Docker daemon, with its own socket and storage, and images made of busybox. It needs root."""

import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
import time
from functools import cache
from pathlib import Path

import docker
from filelock import FileLock

PACKAGES = ["docker.io", "containerd", "runc", "tini", "busybox-static"]
PROGRAMS = Path(__file__).parents[2] / "dist" / "docker"
IMAGE = "tabwright-test:latest"


def unpack_programs():
    """Debian's packages are unpacked and not installed, so that no system daemon appears."""
    PROGRAMS.parent.mkdir(exist_ok=True)
    with FileLock(PROGRAMS.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=PROGRAMS.parent) as folder:
        if not PROGRAMS.exists():
            subprocess.run(["apt-get", "download", *PACKAGES], cwd=folder, check=True, capture_output=True)
            for package in Path(folder).glob("*.deb"):
                subprocess.run(["dpkg", "-x", package, f"{folder}/root"], check=True)
            Path(folder, "root").rename(PROGRAMS)


@cache
def busybox_layer(name, with_shell=True):
    """A root file system as a tar. Its /etc/image holds `name`."""
    busybox = next(PROGRAMS.glob("**/bin/busybox"))
    applets = set(subprocess.check_output([busybox, "--list"], text=True).split()) - {"busybox"}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.add(busybox, "bin/busybox")
        for applet in sorted(applets if with_shell else applets - {"sh"}):
            link = tarfile.TarInfo(f"bin/{applet}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
        label = tarfile.TarInfo("etc/image")
        label.size = len(name)
        tar.addfile(label, io.BytesIO(name.encode()))
    return buffer.getvalue()


class DockerDaemon:
    """`socket` is its Unix socket. `remote` is the same daemon over TCP on loopback."""

    def __init__(self):
        unpack_programs()
        self.folder = Path(tempfile.mkdtemp(prefix="dockerd-"))
        self.socket = str(self.folder / "docker.sock")
        self.command = str(PROGRAMS / "usr/bin/docker")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.remote = f"tcp://127.0.0.1:{free.getsockname()[1]}"
        settings = {
            "hosts": [f"unix://{self.socket}", self.remote],
            "data-root": str(self.folder / "data"),
            "exec-root": str(self.folder / "exec"),
            "pidfile": str(self.folder / "pid"),
            "deprecated-key-path": str(self.folder / "key.json"),
            "bridge": "none",
            "iptables": False,
            "ip-forward": False,
            "ip-masq": False,
            "tls": False,
        }
        (self.folder / "daemon.json").write_text(json.dumps(settings))
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [PROGRAMS / "usr/sbin/dockerd", "--config-file", self.folder / "daemon.json"],
                env={"PATH": f"{PROGRAMS}/usr/bin:{PROGRAMS}/usr/sbin:/usr/sbin:/sbin:{os.defpath}"},
                stdout=log,
                stderr=log,
            )
        try:
            self.api = self._connect()
            self.add_image(IMAGE)
        except BaseException:
            self.close()
            raise

    def add_image(self, name, with_shell=True):
        repository, tag = name.split(":")
        changes = ["ENV PATH=/bin HOME=/image-home"]
        self.api.import_image_from_data(busybox_layer(name, with_shell), repository, tag, changes)
        return name

    def containers(self):
        return self.api.containers(all=True)

    def close(self):
        self._process.terminate()
        self._process.wait(60)
        for line in reversed(Path("/proc/mounts").read_text().splitlines()):
            if (mount := Path(line.split()[1])).is_relative_to(self.folder):
                subprocess.run(["umount", mount], check=True)
        shutil.rmtree(self.folder)

    def _connect(self):
        deadline = time.monotonic() + 90
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return docker.APIClient(f"unix://{self.socket}")
            except docker.errors.DockerException:
                time.sleep(0.1)
        raise RuntimeError(f"dockerd did not start:\n{(self.folder / 'log').read_text()[-3000:]}")
