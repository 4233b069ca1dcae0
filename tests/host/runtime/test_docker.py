import asyncio
import gzip
import hashlib
import json
import os
import subprocess

import pytest

from tabwright.errors import TabwrightError
from tabwright.runtime.docker_daemon import OWNER_LABEL, owner
from tests.support.docker_daemon import IMAGE, busybox_layer
from tests.support.site import Response


def serve_image(site, name):
    """As a registry does."""

    def blob(content, kind):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        site.add(f"/v2/{name}/blobs/{digest}", Response(content, kind))
        return {"mediaType": kind, "size": len(content), "digest": digest}

    layer, kind = busybox_layer(name), "application/vnd.docker.distribution.manifest.v2+json"
    root = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}
    config = json.dumps({"architecture": "amd64", "os": "linux", "rootfs": root, "config": {"Env": ["PATH=/bin"]}})
    manifest = {
        "schemaVersion": 2,
        "mediaType": kind,
        "config": blob(config.encode(), "application/vnd.docker.container.image.v1+json"),
        "layers": [blob(gzip.compress(layer, 1), "application/vnd.docker.image.rootfs.diff.tar.gzip")],
    }
    site.add("/v2/", "{}")
    for reference in ("latest", f"sha256:{hashlib.sha256(json.dumps(manifest).encode()).hexdigest()}"):
        site.add(f"/v2/{name}/manifests/{reference}", Response(json.dumps(manifest), kind))
    return f"127.0.0.1:{site.port}/{name}:latest"


async def test_auto_prefers_a_daemon_that_answers_and_tools_have_their_images(use, home, daemon):
    os.environ["DOCKER_HOST"] = f"unix://{daemon.socket}"
    home.configure({"runtime.docker.tool_images.shell": daemon.add_image("other:latest")})
    result = await use("shell", command="cat /etc/image; echo; echo $HOME $PWD; grep CapEff /proc/self/status")
    assert result["stdout"].split() == ["other:latest", "/image-home", "/workspace", "CapEff:", "0" * 16]
    assert result["backend"] == "docker"


async def test_a_spare_container_is_used_once(probe_on, daemon):
    probe = await probe_on("docker", {"runtime.docker.cpu_limit": "0.5"})
    await probe("write", "/tmp/left")
    while not probe.adapter.spare:
        await asyncio.sleep(0.01)
    await probe.adapter.spare[1]
    spare = daemon.containers()[0]["Id"]
    assert daemon.api.inspect_container(spare)["HostConfig"]["NanoCpus"] == 500_000_000
    assert (await probe("cat", "/etc/hostname")).stdout.strip() in (spare[:12], "")
    assert (await probe("cat", "/tmp/left")).exit_code == 1
    assert spare not in [one["Id"] for one in daemon.containers() if one["State"] == "running"]


async def test_a_pull_shows_progress_or_is_refused(probe_on, site, daemon):
    image, told = {"runtime.docker.image": serve_image(site, "pulled")}, []
    with pytest.raises(TabwrightError, match="docker pull"):
        await (await probe_on("docker", image | {"runtime.docker.auto_pull": False}))("exit", 0)
    output = await (await probe_on("docker", image))("cat", "/etc/image", on_status=lambda *status: told.append(status))
    assert output.stdout == "pulled"
    assert str(told[0][0]).startswith("Pulling") and told[-1][1] > 0


async def test_an_image_needs_no_shell(probe_on, daemon):
    probe = await probe_on("docker", {"runtime.docker.image": daemon.add_image("bare:latest", with_shell=False)})
    assert (await probe("cat", stdin=b"piped")).stdout == "piped"
    assert (await probe("exit", 4)).exit_code == 4


async def test_a_remote_daemon_gets_a_copy_of_the_workspace(probe_on, tmp_path):
    for name in ("kept", "changed", "gone"):
        (tmp_path / name).write_text("old")
    adapter = (await probe_on("remote")).adapter
    script = "cat kept; printf new > changed; rm gone; mkdir d; touch d/f; ln -s /etc/passwd link"
    assert (await adapter.execute("sh", ["-c", script], {}, tmp_path, 60)).stdout == "old"
    assert {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*")} == {"probe", "kept", "changed", "d", "d/f"}
    assert (tmp_path / "changed").read_text() == "new"


async def test_other_keys_have_their_effect(probe_on, daemon):
    assert (await (await probe_on("docker", {"runtime.docker.workspace_mount_path": "/w"}))("cat", "/w/probe")).stdout
    probe = await probe_on("docker", {"runtime.docker.mount_workspace": False, "runtime.docker.auto_remove": False})
    assert (await probe.adapter.execute("ls", ["/workspace"], {}, probe.workspace, 60)).exit_code == 1
    await probe.adapter.aclose()
    [kept] = [one for one in daemon.containers() if OWNER_LABEL not in one["Labels"]]
    daemon.api.remove_container(kept["Id"], force=True)


async def test_only_a_dead_owners_containers_are_cleaned_up(probe_on, daemon):
    with subprocess.Popen(["sleep", "60"]) as gone:
        labels = [owner(gone.pid), owner(os.getpid())]
        gone.kill()
    _, living = (daemon.api.create_container(IMAGE, "true", labels={OWNER_LABEL: one})["Id"] for one in labels)
    await probe_on("docker")
    assert [one["Id"] for one in daemon.containers()] == [living]
    daemon.api.remove_container(living)
