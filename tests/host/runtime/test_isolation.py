"""Each claim is tried twice: refused by default, and working once it is granted."""

import pytest

GRANTS = "runtime.wasm.capabilities"


def granting(name, folder, access):
    if name == "bubblewrap":
        return {"security.sandbox.writable_paths": ["/tmp", str(folder)]}
    return {f"{GRANTS}.filesystem_{access}": [str(folder)]}


@pytest.mark.parametrize("name", ["bubblewrap", "docker", "wasmtime", "wasmer"])
async def test_a_home_folder_is_out_of_reach(probe_on, home, name):
    (secret := home.user_home / "diary").write_text("private")
    assert (await (await probe_on(name))("cat", secret)).exit_code == 1
    if name == "docker":
        granted = await (await probe_on(name))("cat", secret, readable=[home.user_home])
    else:
        granted = await (await probe_on(name, granting(name, home.user_home, "read")))("cat", secret)
    assert granted.stdout == "private"


@pytest.mark.parametrize("name", ["bubblewrap", "wasmtime", "wasmer"])
async def test_nothing_outside_is_written_without_a_grant(probe_on, home, name):
    target = home.user_home / "new"
    await (await probe_on(name, {f"{GRANTS}.filesystem_read": [str(home.user_home)]}))("write", target)
    assert not target.exists()
    assert (await (await probe_on(name, granting(name, home.user_home, "write")))("write", target)).exit_code == 0
    assert target.read_text() == "written"


@pytest.mark.parametrize("name", ["bubblewrap", "docker", "remote", "wasmtime", "wasmer"])
async def test_the_workspace_and_a_private_tmp_are_writable_and_the_system_is_not(probe_on, tmp_path, name):
    probe = await probe_on(name, {f"{GRANTS}.filesystem_write": ["/workspace", "/tmp"]})
    here = "/workspace/here" if name == "wasmer" else "here"
    codes = [(await probe("write", path)).exit_code for path in (here, "/workspace/there", "/tmp/x", "/etc/new/x")]
    assert codes == [0, 0, 0, 1]
    assert {file.name for file in tmp_path.iterdir()} == {"probe", "here", "there"}
    assert (await probe("cat", "/tmp/x")).exit_code == 1
    if probe.adapter.name != "wasm":
        assert [(await probe("write", path)).exit_code for path in ("/etc/x", "/x")] == [1, 1]


@pytest.mark.parametrize(
    ("name", "grant"),
    [("bubblewrap", {"security.sandbox.allow_network": True}), ("docker", {"runtime.docker.network": "host"})],
)
async def test_the_network_needs_a_grant(probe_on, site, name, grant):
    offline, online = await probe_on(name), await probe_on(name, grant)
    assert [(await probe("connect", site.port)).exit_code for probe in (offline, online)] == [1, 0]
    assert (offline.adapter.is_confined, online.adapter.is_confined) == (True, False)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("docker", {"runtime.docker.memory_limit": "512m"}),
        ("wasmtime", {"runtime.wasm.max_memory_mb": 512}),
        ("wasmer", {f"{GRANTS}.max_memory_mb": 512}),
    ],
)
async def test_memory_is_limited(probe_on, name, more):
    assert (await (await probe_on(name))("hold", 300)).exit_code != 0
    assert (await (await probe_on(name, more))("hold", 300)).exit_code == 0


async def test_processes_are_limited(probe_on):
    assert (await (await probe_on("docker"))("fork", 150)).exit_code == 1
    assert (await (await probe_on("docker", {"runtime.docker.pids_limit": 200}))("fork", 150)).exit_code == 0
