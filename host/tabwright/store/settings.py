"""The shape of config.toml."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tabwright.store.runtime_settings import CustomTool, McpSettings, RuntimeSettings, SecuritySettings

Provider = Literal["local", "openai", "anthropic", "gemini", "openrouter", "deepseek", "ollama", "openai-compatible"]
Engine = Literal["duckduckgo", "bing", "baidu", "google", "brave", "tavily", "searxng"]
Mode = Literal["read", "ask", "auto"]
Positive = Annotated[int, Meta(gt=0)]


class ModelChoice(Struct):
    provider: Provider = "local"
    name: str | None = None
    base_url: str | None = None
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    # The wire protocol, for a server that speaks another one than its provider usually does.
    api: Literal["chat", "responses", "messages", "ollama"] | None = None
    vision: bool | None = None
    # Whether the host leads the model through narrow questions, as it does the embedded one by default.
    small: bool | None = None
    headers: dict[str, str] | None = None  # sent with every request, such as `anthropic-workspace-id`


class SummaryChoice(Struct):
    """Keys left out are the main model's, unless the provider differs."""

    provider: Provider | None = None
    name: str | None = None
    base_url: str | None = None
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    api: Literal["chat", "responses", "messages", "ollama"] | None = None
    headers: dict[str, str] | None = None


class ProviderSettings(ModelChoice):
    summary: SummaryChoice = field(default_factory=SummaryChoice)


class ModelSettings(ProviderSettings):
    # What was set for the providers that are not in use, for when the user turns back to one.
    remembered: dict[str, ProviderSettings] = {}


class EngineSettings(Struct):
    base_url: str | None = None


class GoogleSettings(EngineSettings):
    cse_id: str | None = None


class SearchSettings(Struct):
    engine: Engine = "duckduckgo"
    fallback: list[Engine] = field(default_factory=lambda: ["bing"])
    duckduckgo: EngineSettings = field(default_factory=EngineSettings)
    bing: EngineSettings = field(default_factory=EngineSettings)
    baidu: EngineSettings = field(default_factory=EngineSettings)
    google: GoogleSettings = field(default_factory=GoogleSettings)
    brave: EngineSettings = field(default_factory=EngineSettings)
    tavily: EngineSettings = field(default_factory=EngineSettings)
    searxng: EngineSettings = field(default_factory=EngineSettings)


class BrowserSettings(Struct):
    args: list[str] = []


class PermissionSettings(Struct):
    mode: Mode = "ask"
    allow_sites: list[str] = []
    block_sites: list[str] = []


class AgentSettings(Struct):
    instructions: str = ""
    max_steps: Positive = 50
    budget_tokens: Positive | None = None


class HistorySettings(Struct):
    keep_days: Positive | None = None


class ToolSettings(Struct):
    enabled: bool = True
    timeout_secs: Annotated[float, Meta(gt=0)] | None = None


class Settings(Struct):
    version: Literal[1] = 1
    model: ModelSettings = field(default_factory=ModelSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    browser: BrowserSettings = field(default_factory=BrowserSettings)
    permissions: PermissionSettings = field(default_factory=PermissionSettings)
    agent: AgentSettings = field(default_factory=AgentSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    runtime: RuntimeSettings = field(default_factory=RuntimeSettings)
    security: SecuritySettings = field(default_factory=SecuritySettings)
    mcp: McpSettings = field(default_factory=McpSettings)
    tools: dict[str, ToolSettings] = {}
    # [tools.custom] in the file. It has another shape than its siblings, so it is read apart from them.
    custom_tools: dict[str, CustomTool] = {}

    def tool(self, name: str) -> ToolSettings:
        return self.tools.get(name) or ToolSettings()


Changes = dict[str, Any]
"""New values by dotted key, such as `{"model.provider": "ollama"}`. None removes a key."""
