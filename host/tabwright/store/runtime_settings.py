"""The sections of config.toml that say how commands run. They follow OpenPRX, whose files load unchanged."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

Backend = Literal["auto", "native", "docker", "wasm"]
Network = Literal["none", "bridge", "host"]
Seconds = Annotated[float, Meta(gt=0)]
Count = Annotated[int, Meta(gt=0)]


class NativeSettings(Struct):
    shell: str | None = None
    env: dict[str, str] = {}


class DockerSettings(Struct):
    image: str = "debian:bookworm-slim"
    socket: str | None = None
    memory_limit: Annotated[str, Meta(pattern=r"(?i)^\d+(\.\d+)?[kmg]?b?$")] = "256m"
    cpu_limit: Annotated[str, Meta(pattern=r"^\d*\.?\d+$")] | float = "1.0"
    pids_limit: Count = 100
    network: Network = "none"
    mount_workspace: bool = True
    workspace_mount_path: str = "/workspace"
    auto_pull: bool = True
    auto_remove: bool = True
    tool_images: dict[str, str] = {}


class WasmCapabilities(Struct):
    filesystem_read: list[str] = []
    filesystem_write: list[str] = []
    network: bool = False
    env_vars: list[str] = []
    timeout_secs: Seconds | None = None
    max_memory_mb: Count | None = None


class WasmSettings(Struct):
    engine: Literal["wasmtime", "wasmer"] = "wasmtime"
    module_path: str | None = None
    timeout_secs: Seconds = 30
    max_memory_mb: Count = 128
    capabilities: WasmCapabilities = field(default_factory=WasmCapabilities)


class RuntimeSettings(Struct):
    backend: Backend = "auto"
    default_timeout_secs: Seconds = 60
    max_timeout_secs: Seconds | None = None
    max_output_bytes: Count = 1_048_576
    env_whitelist: list[str] = field(default_factory=lambda: ["PATH", "HOME", "TERM", "LANG", "USER"])
    native: NativeSettings = field(default_factory=NativeSettings)
    docker: DockerSettings = field(default_factory=DockerSettings)
    wasm: WasmSettings = field(default_factory=WasmSettings)

    def capped(self, seconds: float) -> float:
        """The time that a command gets, whoever asked for `seconds`."""
        return min(seconds, self.max_timeout_secs or seconds)


class SandboxSettings(Struct):
    backend: Literal["auto", "bubblewrap", "none"] = "auto"
    allow_network: bool = False
    writable_paths: list[str] = field(default_factory=lambda: ["/tmp"])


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
    env: dict[str, str] = {}
    secrets: list[str] = []
    timeout_secs: Seconds | None = None
    folders: list[str] = []  # of the user's, which it may read
    writable_folders: list[str] = []
    client_id: str | None = None  # for signing in: an app's id, or the address of its metadata document
    redirect_uri: str | None = None


class McpSettings(Struct):
    servers: dict[str, McpServer] = {}
