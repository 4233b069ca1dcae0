"""The sections of config.toml that say how commands run. They follow OpenPRX, whose files load unchanged."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Backend = Literal["auto", "native", "docker", "wasm"]
Network = Literal["none", "bridge", "host"]
Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]


class NativeSettings(Struct):
    shell: str | None = None
    """The shell. If unset, it is `/bin/bash`, or else the system's."""
    env: dict[str, str] = {}
    """More variables for commands"""


class DockerSettings(Struct):
    image: str = "debian:bookworm-slim"
    """The usual image"""
    socket: str | None = None
    """The daemon: a path, `ssh://` or `tcp://`. If unset, it is `DOCKER_HOST` or the current context."""
    memory_limit: Annotated[str, Meta(pattern=r"(?i)^\d+(\.\d+)?[kmg]?b?$")] = "256m"
    """A container's memory"""
    cpu_limit: Annotated[str, Meta(pattern=r"^\d*\.?\d+$")] | float = "1.0"
    """A container's CPUs"""
    pids_limit: Count = 100
    """How many processes a container may have"""
    network: Network = "none"
    """A container's network"""
    mount_workspace: bool = True
    """Whether a container sees the workspace"""
    workspace_mount_path: str = "/workspace"
    """Where it sees the workspace"""
    auto_pull: bool = True
    """Whether a missing image is fetched"""
    auto_remove: bool = True
    """Whether a used container is removed"""
    tool_images: dict[str, str] = {}
    """Other images, by the name of the tool that uses each"""


class WasmCapabilities(Struct):
    filesystem_read: list[str] = []
    """The folders that a module may read, such as `/workspace`"""
    filesystem_write: list[str] = []
    """The folders that it may change"""
    network: bool = False
    """Whether it has the network"""
    env_vars: list[str] = []
    """The variables that it gets. Each must be in `env_whitelist` too."""
    timeout_secs: Seconds | None = None
    """Another place for `runtime.wasm.timeout_secs`"""
    max_memory_mb: Count | None = None
    """Another place for `runtime.wasm.max_memory_mb`"""


class WasmSettings(Struct):
    engine: Literal["wasmtime", "wasmer"] = "wasmtime"
    """What runs WASM modules"""
    module_path: str | None = None
    """The folder of modules. If unset, it is `wasm` in the data folder."""
    timeout_secs: Seconds = 30
    """How long a module may take"""
    max_memory_mb: Count = 128
    """A module's memory"""
    capabilities: WasmCapabilities = field(default_factory=WasmCapabilities)


class RuntimeSettings(Struct):
    backend: Backend = "auto"
    """Where commands run"""
    default_timeout_secs: Seconds = 60
    """How long a command may take if its call names no time. WASM has its own default."""
    max_timeout_secs: Seconds | None = None
    """The longest time for any command, module, skill script or MCP call, even if it asks for more"""
    max_output_bytes: Count = 1_048_576
    """How much is kept of stdout, and of stderr"""
    env_whitelist: list[str] = field(default_factory=lambda: ["PATH", "HOME", "TERM", "LANG", "USER"])
    """The variables that a command inherits"""
    native: NativeSettings = field(default_factory=NativeSettings)
    docker: DockerSettings = field(default_factory=DockerSettings)
    wasm: WasmSettings = field(default_factory=WasmSettings)

    def capped(self, seconds: float) -> float:
        """The time that a command gets, whoever asked for `seconds`."""
        return min(seconds, self.max_timeout_secs or seconds)


class SandboxSettings(Struct):
    backend: Literal["auto", "bubblewrap", "none"] = "auto"
    """The sandbox for native commands"""
    allow_network: bool = False
    """Whether sandboxed commands have the network"""
    writable_paths: list[str] = field(default_factory=lambda: ["/tmp"])
    """The folders that they may change, besides the workspace"""


class SecuritySettings(Struct):
    sandbox: SandboxSettings = field(default_factory=SandboxSettings)


class CustomTool(Struct):
    type: Literal["wasm", "command"]
    description: str = ""
    module: str | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    timeout_secs: Seconds | None = None
    parameters: dict[str, Any] = field(default_factory=lambda: {"type": "object", "properties": {}})


class McpServer(Struct):
    command: str | None = None
    args: list[str] = []
    url: str | None = None
    enabled: bool = True
    backend: Backend | None = None
    image: str | None = None
    network: Network | bool | None = None
    sandbox: bool = True  # false for one that needs more of the machine, as `docker run` does
    env: dict[str, str] = {}
    secrets: list[str] = []
    timeout_secs: Seconds | None = None
    folders: list[str] = []  # of the user's, which it may read
    writable_folders: list[str] = []
    client_id: str | None = None  # for signing in: an app's id, or the address of its metadata document
    redirect_uri: str | None = None


class McpSettings(Struct):
    servers: dict[str, McpServer] = {}
    """An [MCP server](skills-and-mcp.md#mcp-servers)"""
