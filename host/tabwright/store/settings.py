"""The shape of config.toml. The text under a field is its row in docs/configuration.md."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tabwright.store.runtime_settings import CustomTool, McpSettings, RuntimeSettings, SecuritySettings

Provider = Literal["local", "openai", "anthropic", "gemini", "openrouter", "deepseek", "ollama", "openai-compatible"]
Engine = Literal["duckduckgo", "bing", "baidu", "google", "brave", "tavily", "searxng"]
Mode = Literal["read", "ask", "auto"]
Positive = Annotated[int, Meta(gt=0)]


class ModelChoice(Struct):
    provider: Provider = "local"
    """Who serves the [model](models.md)"""
    name: str | None = None
    """The model's name, in place of the provider's default model"""
    base_url: str | None = None
    """The server's address, in place of the provider's own"""
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    """How many tokens the model reads at once. If unset, the server is asked."""
    api: Literal["chat", "responses", "messages", "ollama"] | None = None
    """The protocol, for a server that speaks another one than its provider usually does"""
    vision: bool | None = None
    """Whether the model is sent images. If unset, that follows from the provider and the model."""
    small: bool | None = None
    """Whether the host [leads the model](small-models.md). If unset, it leads only the embedded one."""
    headers: dict[str, str] | None = None
    """[Extra headers](models.md#extra-headers) for every request"""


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
    """`provider`, `name`, `base_url`, `context_tokens`, `api` and `headers` of another model, to write summaries"""


class ModelSettings(ProviderSettings):
    remembered: dict[str, ProviderSettings] = {}
    """What was set for a provider that is not in use. The settings page brings it back with that provider."""


class EngineSettings(Struct):
    base_url: str | None = None
    """That engine's address"""


class GoogleSettings(EngineSettings):
    cse_id: str | None = None
    """The id of your search engine at Google"""


class SearchSettings(Struct):
    engine: Engine = "duckduckgo"
    """The [search engine](search.md) that is asked first"""
    fallback: list[Engine] = field(default_factory=lambda: ["bing"])
    """The engines that are asked in turn if it fails"""
    duckduckgo: EngineSettings = field(default_factory=EngineSettings)
    bing: EngineSettings = field(default_factory=EngineSettings)
    baidu: EngineSettings = field(default_factory=EngineSettings)
    google: GoogleSettings = field(default_factory=GoogleSettings)
    brave: EngineSettings = field(default_factory=EngineSettings)
    tavily: EngineSettings = field(default_factory=EngineSettings)
    searxng: EngineSettings = field(default_factory=EngineSettings)


class BrowserSettings(Struct):
    args: list[str] = []
    """More flags for the browser that `tabwright start` opens"""


class PermissionSettings(Struct):
    mode: Mode = "ask"
    """The [mode](security.md#modes) of a new chat"""
    allow_sites: list[str] = []
    """Sites that every chat may see: origins, `*.example.org`, or `*` for every public site"""
    block_sites: list[str] = []
    """Sites that are never read, opened or fetched, in the same notation"""


class AgentSettings(Struct):
    instructions: str = ""
    """Your instructions for every chat"""
    max_steps: Positive = 50
    """After how many steps a run pauses"""
    budget_tokens: Positive | None = None
    """After how many tokens a run pauses"""


class HistorySettings(Struct):
    keep_days: Positive | None = None
    """After how many days a chat is deleted. The settings page asks first if that deletes any now."""


class ToolSettings(Struct):
    enabled: bool = True
    timeout_secs: Annotated[float, Meta(gt=0)] | None = None


class Settings(Struct):
    version: Literal[1] = 1
    """The file's format"""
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
    """`enabled` says whether that [tool](tools.md) is offered, and `timeout_secs` how long it may take"""
    # [tools.custom] in the file. It has another shape than its siblings, so it is read apart from them.
    custom_tools: dict[str, CustomTool] = {}
    """A [custom tool](skills-and-mcp.md#custom-tools)"""

    def tool(self, name: str) -> ToolSettings:
        return self.tools.get(name) or ToolSettings()


Changes = dict[str, Any]
"""New values by dotted key, such as `{"model.provider": "ollama"}`. None removes a key."""
