// Generated from the host's message types by build/protocol_types.py.
export const PROTOCOL_VERSION = 7;
export const HOST_NAME = "org.tabwright.host";
export const CHUNK_CHARS = 200000;
export const MAX_MESSAGE_CHARS = 400000000;
export type Frame = RequestFrame | ReplyFrame | FailureFrame | CancelFrame | NoticeFrame | ChunkFrame;
export type AgentEvent = UserSaid | Steering | Resumed | Text | Thinking | Retracted | ToolCalled | ToolOutput | ToolFinished | SubAgentEvent | Usage | Status | Notice | Citation | Question | Approval | Answered | TasksChanged | Paused | Receipt | Failed | Done;
export type ErrorCode =
  | "aborted"
  | "ambiguous"
  | "blocked"
  | "browser_error"
  | "busy"
  | "context_overflow"
  | "covered"
  | "denied"
  | "disabled"
  | "disk_full"
  | "hidden"
  | "history_failed"
  | "http_error"
  | "internal"
  | "interrupted"
  | "invalid_arguments"
  | "invalid_config"
  | "invalid_module"
  | "invalid_skill"
  | "keyring_locked"
  | "mismatch"
  | "model_absent"
  | "model_address"
  | "model_broken_call"
  | "model_cut"
  | "model_download"
  | "model_empty"
  | "model_format"
  | "model_key"
  | "model_load"
  | "model_looping"
  | "model_name"
  | "model_quota"
  | "model_refused"
  | "model_stalled"
  | "model_thinking_cut"
  | "model_thinking_unclosed"
  | "model_unavailable"
  | "model_unknown_tool"
  | "model_unreachable"
  | "needs_key"
  | "needs_permission"
  | "no_browser"
  | "no_handshake"
  | "no_host"
  | "not_built"
  | "not_found"
  | "quota"
  | "script_error"
  | "skipped"
  | "stale"
  | "timeout"
  | "too_large"
  | "too_many_redirects"
  | "tool_error"
  | "unavailable"
  | "unknown_method"
  | "unreadable"
  | "unsupported_type"
export const TOOL_CARDS = new Map<string, Card>([
  ["click",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["hover",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["drag",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["scroll",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["upload_file",{"icon":"pointer","subject":["path"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["navigate",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["wait_for",{"icon":"pointer","subject":["to","text","selector"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["shell",{"icon":"terminal","subject":["command"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["agent",{"icon":"agent","subject":["description","prompt"],"typed":null,"file":null,"urls":null,"has_steps":true}],
  ["describe_tools",{"icon":"puzzle","subject":["query"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["remember",{"icon":"memory","subject":["name"],"typed":"value","file":null,"urls":null,"has_steps":false}],
  ["recall",{"icon":"memory","subject":["query"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["web_fetch",{"icon":"globe","subject":["url"],"typed":null,"file":"download","urls":"sources","has_steps":false}],
  ["opfs_read",{"icon":"file","subject":["path"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["opfs_write",{"icon":"file","subject":["path"],"typed":null,"file":"download","urls":null,"has_steps":false}],
  ["opfs_list",{"icon":"file","subject":["path"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["opfs_delete",{"icon":"file","subject":["path"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["run_routine",{"icon":"routine","subject":["name"],"typed":"inputs","file":"download","urls":null,"has_steps":true}],
  ["propose_routine",{"icon":"routine","subject":["name"],"typed":"inputs","file":null,"urls":null,"has_steps":false}],
  ["screenshot",{"icon":"pointer","subject":["path","selector"],"typed":null,"file":"image","urls":null,"has_steps":false}],
  ["execute_script",{"icon":"code","subject":["code"],"typed":null,"file":"download","urls":null,"has_steps":false}],
  ["web_search",{"icon":"search","subject":["query"],"typed":null,"file":null,"urls":"given","has_steps":false}],
  ["get_tab_log",{"icon":"tab","subject":["pattern","kind"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["read_table",{"icon":"file","subject":["path","selector"],"typed":null,"file":"download","urls":null,"has_steps":false}],
  ["write_table",{"icon":"file","subject":["path"],"typed":null,"file":"download","urls":null,"has_steps":false}],
  ["list_tabs",{"icon":"tab","subject":[],"typed":null,"file":null,"urls":"given","has_steps":false}],
  ["open_tab",{"icon":"tab","subject":["url"],"typed":null,"file":null,"urls":"sources","has_steps":false}],
  ["close_tab",{"icon":"tab","subject":[],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["activate_tab",{"icon":"tab","subject":[],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["get_tab_content",{"icon":"tab","subject":["selector","prompt"],"typed":null,"file":"download","urls":"sources","has_steps":false}],
  ["create_task",{"icon":"tasks","subject":["description","subject"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["update_task",{"icon":"tasks","subject":["description","subject"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["list_tasks",{"icon":"tasks","subject":["description","subject"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["run_tools",{"icon":"code","subject":["code"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["fill",{"icon":"pointer","subject":["value","selector"],"typed":"value","file":null,"urls":null,"has_steps":false}],
  ["fill_form",{"icon":"pointer","subject":["submit"],"typed":"fields","file":null,"urls":null,"has_steps":false}],
  ["type_text",{"icon":"pointer","subject":["text","selector"],"typed":"text","file":null,"urls":null,"has_steps":false}],
  ["press_key",{"icon":"pointer","subject":["key"],"typed":"key","file":null,"urls":null,"has_steps":false}],
  ["ask_user",{"icon":"question","subject":["question"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["load_skill",{"icon":"puzzle","subject":["reference_name","skill_name"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["read_reference",{"icon":"puzzle","subject":["reference_name","skill_name"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["execute_skill_script",{"icon":"code","subject":["script"],"typed":null,"file":null,"urls":null,"has_steps":false}],
  ["install_skill_packages",{"icon":"code","subject":["skill"],"typed":null,"file":null,"urls":null,"has_steps":false}],
]);
export interface HostCalls {
  "chat.answer": { call: { conversation: string; id: string; answer: string; corrections?: Array<Correction> }; reply: null };
  "chat.ask_in_browser": { call: { client: string; question: Question | Approval }; reply: string };
  "chat.follow": { call: { conversation: string }; reply: null };
  "chat.list_waiting": { call: Record<never, never>; reply: Array<ConversationSummary> };
  "chat.mode": { call: { conversation: string; mode: "ask" | "auto" | "read" }; reply: null };
  "chat.new": { call: Record<never, never>; reply: ConversationView };
  "chat.open": { call: { conversation: string }; reply: ConversationView };
  "chat.pause": { call: { conversation: string; paused: boolean }; reply: null };
  "chat.resume": { call: { conversation: string }; reply: null };
  "chat.send": { call: { conversation: string; text: string; tab_id?: number | null; attached_tabs?: Array<number>; files?: Array<string>; images?: Array<string>; replaces?: string | null; chips?: Array<PageRef>; steers?: boolean }; reply: null };
  "chat.stop": { call: { conversation: string; agent_id?: string | null }; reply: null };
  "chat.switch_version": { call: { conversation: string; message: string }; reply: null };
  "chat.undo": { call: { conversation: string; receipt: string; items?: Array<string> | null }; reply: null };
  "chat.warm": { call: { conversation: string; text?: string; tab_id?: number | null }; reply: null };
  "commands.list": { call: Record<never, never>; reply: Array<SlashCommand> };
  "echo": { call: { text: string }; reply: string };
  "files.preview": { call: { path: string; sheet?: string | null }; reply: Preview };
  "focused": { call: Record<never, never>; reply: null };
  "hello": { call: { protocol: number; version: string; browser: string }; reply: Versions };
  "history.delete": { call: { conversation: string }; reply: null };
  "history.export": { call: { conversation: string; format: "json" | "markdown" }; reply: string };
  "history.list": { call: { query?: string; before?: number | null; limit?: number }; reply: Array<ConversationSummary> };
  "history.rename": { call: { conversation: string; title: string }; reply: null };
  "mcp.list": { call: Record<never, never>; reply: Record<string, ServerState> };
  "mcp.sign_in": { call: { name: string }; reply: null };
  "mcp.sign_out": { call: { name: string }; reply: null };
  "mcp.test": { call: { name: string }; reply: Array<string> };
  "models.choose": { call: { provider: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter" }; reply: SettingsView };
  "models.download": { call: { name?: string | null }; reply: null };
  "models.embedded": { call: { name?: string | null }; reply: EmbeddedState };
  "models.embedded_options": { call: Record<never, never>; reply: Array<EmbeddedOption> };
  "models.lack": { call: Record<never, never>; reply: "address" | "key" | null };
  "models.list": { call: { choice?: ModelChoice | null }; reply: Array<ListedModel> };
  "models.pause_download": { call: { name?: string | null }; reply: null };
  "models.providers": { call: Record<never, never>; reply: Array<ProviderInfo> };
  "models.test": { call: { choice?: ModelChoice | null }; reply: ModelTested };
  "permissions.activity": { call: { limit: number }; reply: Array<Activity> };
  "permissions.grants": { call: Record<never, never>; reply: Array<StoredGrant> };
  "permissions.revoke": { call: { id: number }; reply: null };
  "routines.condition": { call: { name: string; below: string; above: string }; reply: null };
  "routines.confirm": { call: { conversation: string }; reply: Phrase };
  "routines.delete": { call: { name: string }; reply: null };
  "routines.export": { call: { name: string }; reply: string };
  "routines.import": { call: { name: string; content: string }; reply: null };
  "routines.list": { call: Record<never, never>; reply: Array<ListedRoutine> };
  "routines.load_table": { call: { name: string; file_name: string; content: string }; reply: TableView };
  "routines.mendable": { call: { conversation: string }; reply: Amendment | null };
  "routines.move_step": { call: { name: string; index: number; step: RoutineStep; by: -1 | 1 }; reply: null };
  "routines.notify": { call: { name: string; notify: "always" | "changes" }; reply: null };
  "routines.pause_table": { call: { name: string; paused: boolean }; reply: null };
  "routines.point": { call: { purpose: "check" | "keep" | "table" | "watch" | null }; reply: null };
  "routines.preview": { call: { file_name: string; content: string }; reply: RoutineOutline };
  "routines.preview_table": { call: { name: string; choices: TableChoices }; reply: TableView };
  "routines.record": { call: { tab_id?: number | null; amendment?: Amendment | null; is_watch?: boolean }; reply: null };
  "routines.recording": { call: Record<never, never>; reply: RecordingView | null };
  "routines.remove_step": { call: { name: string; index: number; step: RoutineStep }; reply: null };
  "routines.run": { call: { name: string; inputs: Record<string, string>; chat?: string }; reply: string };
  "routines.run_table": { call: { name: string; choices: TableChoices; repeat_unknown?: boolean; again?: boolean; first_only?: boolean }; reply: null };
  "routines.save": { call: { conversation: string; name: string }; reply: null };
  "routines.save_recording": { call: { name: string }; reply: null };
  "routines.schedule": { call: { name: string; schedule: string | null; inputs?: Record<string, string> | null }; reply: null };
  "routines.set_expect": { call: { name: string; index: number; step: RoutineStep; expect: Expect; call?: number | null }; reply: null };
  "routines.stop_recording": { call: { discards?: boolean }; reply: null };
  "routines.stop_table": { call: { name: string }; reply: null };
  "routines.table": { call: { name: string }; reply: TableView | null };
  "routines.table_run": { call: { conversation: string }; reply: TableView };
  "runtime.report": { call: Record<never, never>; reply: RuntimeReport };
  "runtime.test": { call: { command: string }; reply: CommandTried };
  "search.test": { call: { engine: "baidu" | "bing" | "brave" | "duckduckgo" | "google" | "searxng" | "tavily"; query: string }; reply: Array<SearchResult> };
  "secrets.delete": { call: { name: string }; reply: SecretsView };
  "secrets.list": { call: Record<never, never>; reply: SecretsView };
  "secrets.reassign": { call: { name: string }; reply: SecretsView };
  "secrets.set": { call: { name: string; value: string }; reply: SecretsView };
  "settings.expiring": { call: { days: string }; reply: number };
  "settings.read": { call: Record<never, never>; reply: SettingsView };
  "settings.tools": { call: Record<never, never>; reply: ToolSwitches };
  "settings.update": { call: { changes: Record<string, unknown> }; reply: SettingsView };
  "skills.add": { call: { path?: string | null; archive?: string | null; replace?: boolean }; reply: SkillAdded };
  "skills.list": { call: Record<never, never>; reply: SkillsView };
  "skills.remove": { call: { name: string }; reply: null };
  "tables.file": { call: { name: string; rows: Array<Array<LinkedCell>> }; reply: string };
  "texts.delete": { call: { kind: "details" | "prompts"; name: string }; reply: null };
  "texts.list": { call: { kind: "details" | "prompts" }; reply: Array<SavedText> };
  "texts.put": { call: { kind: "details" | "prompts"; name: string; value: string; replaces?: string | null }; reply: null };
  "workspace.catch_up": { call: { wait: boolean }; reply: null };
}
export interface BrowserCalls {
  "browser.echo": { call: { text: string }; reply: string };
  "browser.session": { call: Record<never, never>; reply: string };
  "downloads.keep": { call: { id: number; upload: Upload; author: string }; reply: WrittenFile };
  "downloads.take": { call: { tab_id: number; since: number; wait_secs: number }; reply: Downloads };
  "page.act": { call: { page: Checked; target: Target | null; action: Click | Follow | Fill | FillForm | TypeText | Press | Hover | Drag | Scroll | Attach | Travel | Wait; accept_dialogs: boolean; answer: string | null; only_dialogs: Array<string> | null; is_recorded: boolean; hold_id: string | null; is_for_model: boolean; keeps_forms: boolean }; reply: Acted };
  "page.begin": { call: { page: Checked }; reply: null };
  "page.capture": { call: { page: Checked; target: Target | null; full_page: boolean }; reply: Captured };
  "page.describe": { call: { page: Checked; selector: string }; reply: ElementDescriptor };
  "page.describe_value": { call: { page: Checked; selector: string }; reply: WatchedValue };
  "page.fetch": { call: { page: Checked; url: string; max_bytes: number }; reply: Response };
  "page.figures": { call: { page: Checked }; reply: Array<Figure> };
  "page.find": { call: { page: Checked; descriptor: ElementDescriptor; is_patient: boolean }; reply: string };
  "page.foresee": { call: { page: Checked; target: Target; gesture: Gesture; typed: Array<TypedValue> }; reply: Trigger | null };
  "page.frames": { call: { tab_id: number | null }; reply: Frames };
  "page.glance": { call: { page: Checked }; reply: Glance };
  "page.hold": { call: { id: string; clearance: "approved" | "asked" | "harmless" | "refused" | null }; reply: HeldPress | HeldQuestion | HeldDeletion | null };
  "page.log": { call: { page: Checked; kind: "console" | "network" }; reply: Log };
  "page.outcome": { call: { page: Checked; since: number; reads_again: boolean }; reply: PageOutcome };
  "page.read": { call: { page: Checked; selector: string | null; include_links: boolean; list_controls: boolean }; reply: PageText };
  "page.survey": { call: { page: Checked; targets: Array<string | null>; region: string | null; for_secrets: boolean; for_typing: boolean }; reply: Survey };
  "page.table": { call: { page: Checked; selector: string | null; position: number | null; list_path: string; next: string | null; next_name: string | null; include_links: boolean }; reply: PageTable };
  "page.value": { call: { page: Checked; selector: string }; reply: string | null };
  "recording.begin": { call: { tab_id: number | null; blocked: Array<string>; amendment: Amendment | null; is_watch: boolean }; reply: Tab };
  "recording.end": { call: { forgets: boolean }; reply: null };
  "recording.point": { call: { purpose: "check" | "keep" | "table" | "watch" | null }; reply: null };
  "recording.read": { call: { is_whole: boolean }; reply: Recorded | null };
  "script.next": { call: { id: string; result: unknown; is_error: boolean }; reply: ScriptCall | null };
  "script.page": { call: { page: Checked; code: string }; reply: unknown };
  "script.sandbox": { call: { code: string; skill_args: Record<string, unknown> | null; grants: Array<string> }; reply: unknown };
  "script.tools": { call: { id: string; code: string; tool_names: Array<string> }; reply: ScriptEnd };
  "search.get": { call: { url: string; blocked: Array<string> }; reply: Answer };
  "search.tab": { call: { url: string; results: string; blocked: Array<string> }; reply: Answer };
  "tabs.activate": { call: { tab_id: number }; reply: Tab };
  "tabs.close": { call: { tab_id: number }; reply: null };
  "tabs.close_unused": { call: { urls: Record<string, string> }; reply: Array<number> };
  "tabs.get": { call: { tab_id: number | null }; reply: Tab };
  "tabs.group": { call: { tab_id: number; owner: string; title: string }; reply: null };
  "tabs.lend": { call: { tab_id: number; until_signed_in: boolean }; reply: "closed" | "signed_in" };
  "tabs.list": { call: Record<never, never>; reply: Array<Tab> };
  "tabs.open": { call: { url: string; tab_id: number | null; active: boolean; window_id: number | null; wait_secs: number; blocked: Array<string> }; reply: Opened };
  "tabs.prepare_loan": { call: { page: Checked; may_read: boolean }; reply: null };
  "tabs.reopen": { call: { tab: Tab }; reply: number };
  "tabs.take_back": { call: { page: Checked }; reply: Acted };
  "workspace.changes": { call: { workspace: string; mirror: string; since: number }; reply: Changes };
  "workspace.delete": { call: { path: string; author: string }; reply: null };
  "workspace.edited": { call: { author: string }; reply: Array<EditedFile> };
  "workspace.list": { call: { path: string }; reply: Array<FolderEntry> };
  "workspace.piece": { call: { path: string; offset: number }; reply: FilePiece };
  "workspace.push": { call: { workspace: string; mirror: string; since: number; changes: Array<PushedChange>; author: string }; reply: Pushed };
  "workspace.stage": { call: { id: string; piece: string }; reply: null };
  "workspace.undo": { call: { authors: Array<string> }; reply: Record<string, FilesUndone> };
  "workspace.view": { call: { path: string; mode: "auto" | "blob" | "text" }; reply: FileView };
  "workspace.write": { call: { path: string; upload: Upload; supersedes: string; author: string }; reply: WrittenFile };
}
export interface Notifications {
  "chat.changed": { conversation: string; sequence: number; change: "deleted" | "events" | "heading"; summary: ConversationSummary; mode: "ask" | "auto" | "read" };
  "chat.event": { conversation: string; sequence: number; event: UserSaid | Steering | Resumed | Text | Thinking | Retracted | ToolCalled | ToolOutput | ToolFinished | SubAgentEvent | Usage | Status | Notice | Citation | Question | Approval | Answered | TasksChanged | Paused | Receipt | Failed | Done };
  "chat.waiting": { conversations: Array<ConversationSummary> };
  "extension.placed": Record<never, never>;
  "history.changed": Record<never, never>;
  "mcp.sign_in_began": { name: string; url: string };
  "models.embedded_changed": { state: EmbeddedState };
  "routines.ended": { name: string; run: Run };
}
export interface Acted {
  tab: Tab;
  notes: Notes;
  text: string;
  gone: Array<string>;
  gone_count: number;
  navigated: boolean;
  new_tabs: Array<Tab>;
  value?: string | null;
  earlier_values?: Array<string | null>;
  has_closed?: boolean;
  has_downloads?: boolean;
  is_shortened?: boolean;
}
export interface Activity {
  id: number;
  time: number;
  title: string | null;
  tool: string;
  site: string;
  outcome: "allowed" | "approved" | "denied";
}
export interface AgentSettings {
  instructions: string;
  max_steps: number;
  budget_tokens: number | null;
}
export interface Amendment {
  name: string;
  index: number;
  step: RoutineStep;
  replaces: boolean;
  conversation?: string;
}
export interface Answer {
  status: number;
  text: string;
  location?: string;
}
export interface Answered {
  type: "answered";
  id: string;
  answer: string | null;
}
export interface Approval {
  type: "approval";
  id: string;
  tool: string;
  detail: string;
  concerns: Array<Concern>;
  choices: Array<"always" | "conversation" | "deny" | "fill" | "once" | "opened_tabs" | "script">;
  suggested?: "always" | "conversation" | "deny" | "fill" | "once" | "opened_tabs" | "script";
  lasts_for_script?: boolean;
  review?: Review | null;
  summary?: string;
  table?: TablePreview | null;
  proposal?: Proposal | null;
  upcoming?: Array<ReviewField>;
  corrections?: Record<string, string>;
}
export interface Arrived {
  id: number;
  url: string;
  file: string;
  held_size: number | null;
  began: number;
}
export interface Attach {
  action: "attach";
  path: string;
}
export interface BackendState {
  name: string;
  problem: Phrase | null;
}
export interface BrowserSettings {
  args: Array<string>;
}
export interface CancelFrame {
  kind: "cancel";
  id: number;
}
export interface Captured {
  whole: Picture;
  reduced: Picture | null;
  note: string;
}
export interface Card {
  icon: "agent" | "code" | "file" | "globe" | "memory" | "pointer" | "puzzle" | "question" | "routine" | "search" | "tab" | "tasks" | "terminal";
  subject: Array<string>;
  typed: string | null;
  file: "download" | "image" | null;
  urls: "given" | "sources" | null;
  has_steps: boolean;
}
export interface Change {
  path: string;
  type: "directory" | "file" | null;
}
export interface ChangedField {
  label: string;
  before: string | null;
  after: string | null;
}
export interface ChangedValue {
  old: string;
  new: string;
}
export interface Changes {
  workspace: string;
  revision: number;
  changes: Array<Change>;
}
export interface Check {
  says?: Array<string>;
  rows?: Array<string>;
  removes?: Array<string>;
  may_say?: Array<string>;
  allows_other_words?: boolean;
  sends?: Array<string>;
  keywords?: Record<string, string>;
  reaches?: string;
  is_partial?: boolean;
}
export interface Checked {
  tab_id: number;
  url: string;
  blocked: Array<string>;
  sites: Array<string> | null;
}
export interface Choice {
  title?: string;
  markup?: string;
  was_ticked?: boolean | null;
  is_plain?: boolean;
}
export interface ChunkFrame {
  kind: "chunk";
  stream: number;
  text: string;
  state: "dropped" | "last" | "more";
}
export interface Citation {
  type: "citation";
  passage: string;
  title: string;
  url: string | null;
  tab_id: number | null;
  path: string | null;
}
export interface Click {
  action: "click";
  button: "left" | "middle" | "right";
  count: number;
  at: Spot | null;
  hold: "Control" | "Shift" | null;
}
export interface CommandTried {
  result: unknown;
  warnings: Array<Phrase>;
}
export interface Concern {
  kind: "act" | "amount" | "command" | "consequential" | "form" | "inputs" | "keep_routine" | "local" | "question" | "remember" | "routine" | "schedule" | "scope" | "script" | "secret" | "send" | "tabs";
  subject: string;
  sources?: Array<string>;
  unsandboxed?: "apparmor" | "broken" | "missing" | "system" | null;
  control?: string;
  consequence?: "confirms" | "deletes" | "pays" | "sends" | "shares" | null;
}
export interface Control {
  selector: string;
  role: string;
  tag: string;
  type: string;
  name: string;
  before: string;
  after: string;
  context: string;
  placeholder: string;
  markup_name: string;
  value: string;
  options: Array<string>;
  states: Array<string>;
  secret: boolean;
  group: string;
  legend: string;
  form: string;
  dialog: string;
  in_menu: boolean;
}
export interface ConversationSummary {
  id: string;
  title: string;
  updated: number;
  running: boolean;
  waiting: boolean;
  is_table_run: boolean;
  handed_tab: number | null;
}
export interface ConversationView {
  summary: ConversationSummary;
  mode: "ask" | "auto" | "read";
  events: Array<UserSaid | Steering | Resumed | Text | Thinking | Retracted | ToolCalled | ToolOutput | ToolFinished | SubAgentEvent | Usage | Status | Notice | Citation | Question | Approval | Answered | TasksChanged | Paused | Receipt | Failed | Done>;
  versions: Record<string, Array<string>>;
  sequence: number;
}
export interface Correction {
  place: number;
  value: string;
}
export interface CustomTool {
  type: "command" | "wasm";
  description: string;
  module: string | null;
  command: string | null;
  args: Array<string>;
  env: Record<string, string>;
  timeout_secs: number | null;
  parameters: Record<string, unknown>;
}
export interface DelegatedCall {
  tool: string;
  arguments: Record<string, unknown>;
}
export interface DockerSettings {
  image: string;
  socket: string | null;
  memory_limit: string;
  cpu_limit: string | number;
  pids_limit: number;
  network: "bridge" | "host" | "none";
  mount_workspace: boolean;
  workspace_mount_path: string;
  auto_pull: boolean;
  auto_remove: boolean;
  tool_images: Record<string, string>;
}
export interface Done {
  type: "done";
  text: string;
  reason: "budget" | "finished" | "length" | "repeating" | "step_limit" | "stopped" | "unfinished";
  outcome: "failed" | "succeeded" | "unknown";
}
export interface Downloads {
  arrived: Array<Arrived>;
  notes: Array<Phrase>;
  is_under_way: boolean;
}
export interface Drag {
  action: "drag";
  to: Target | null;
  by: Array<number>;
  at: Spot | null;
}
export interface EditedFile {
  path: string;
  size_before: number | null;
  size_after: number | null;
}
export interface ElementDescriptor {
  role: string;
  name: string;
  context?: string;
  secret?: boolean;
  row?: Array<string>;
  had_twins?: boolean;
  given_cells?: Array<number>;
  markup?: string;
  page_id?: string;
  is_region?: boolean;
  ends_at?: string | null;
  amounts?: Array<string>;
  options?: Array<string>;
  multiline?: boolean;
  language?: string;
  choice?: Choice | null;
}
export interface EmbeddedOption {
  name: string;
  label: string;
  tier: "light" | "standard" | "strong";
  download_bytes: number;
  tested: boolean;
  recommended: boolean;
  downloaded: boolean;
}
export interface EmbeddedState {
  name: string;
  phase: "absent" | "converting" | "downloading" | "ready";
  total_bytes: number | null;
  done_bytes: number;
  fraction: number | null;
  error: Phrase | null;
  read_tokens_per_sec: number | null;
  written_tokens_per_sec: number | null;
}
export interface EngineSettings {
  base_url: string | null;
}
export interface Expect {
  commits?: boolean;
  checks?: Array<Check>;
  asks?: Array<string>;
  amounts?: Array<string> | null;
  ceiling?: number | null;
  known_harmless?: Array<string>;
  shows_login?: boolean;
  opens?: Array<number>;
  downloads?: Array<string>;
  columns?: Array<string>;
  status?: number;
  exit_code?: number;
  partial?: boolean;
}
export interface ExpectedCall {
  tool: string;
  selector?: string;
  expect?: Expect | null;
  error?: string;
}
export interface Failed {
  type: "error";
  message: string;
  code: ErrorCode;
  phrase: Phrase | null;
}
export interface FailureFrame {
  kind: "failure";
  id: number;
  code: ErrorCode;
  phrase: Phrase;
}
export interface Fault {
  code: ErrorCode;
  phrase: Phrase;
}
export interface FieldEdit {
  field: ElementDescriptor;
  before: string | null;
  after: string | null;
  selector?: string;
  format?: "markdown" | "text" | null;
  is_lossy?: boolean;
  is_target?: boolean;
  is_choice?: boolean;
  shows_record?: boolean;
}
export interface Figure {
  selector: string;
  text: string;
  context: string;
}
export interface FilePiece {
  size: number;
  revision: number;
  piece: string;
}
export interface FileView {
  path: string;
  size: number;
  mime_type: string;
  is_text: boolean;
  may_be_document: boolean;
  blob_url?: string | null;
}
export interface FilesUndone {
  changed_since: Array<string>;
  expired: Array<string>;
}
export interface Fill {
  action: "fill";
  value: string;
  submit: boolean;
  find: string | null;
  format: "markdown" | "text" | null;
}
export interface FillForm {
  action: "fillform";
  fields: Array<FormField>;
  submit: Target | null;
}
export interface FolderEntry {
  name: string;
  type: "directory" | "file";
  size: number;
}
export interface Follow {
  action: "follow";
  url: string;
  in_new_tab: boolean;
}
export interface FormField {
  target: Target;
  value: string;
}
export interface Frames {
  tab: Tab;
  urls: Array<string>;
}
export interface Gesture {
  key: string | null;
  at: Spot | null;
  dragged: number | null;
}
export interface Glance {
  fields: number;
  rows: number;
  prose_chars: number;
  selection: string;
}
export interface GoogleSettings {
  base_url: string | null;
  cse_id: string | null;
}
export interface Grant {
  kind: string;
  subject: string;
  source?: string;
}
export interface HeldDeletion {
  held: "deletion";
  method: string;
  url: string;
}
export interface HeldPress {
  held: "press";
  trigger: Trigger;
}
export interface HeldQuestion {
  held: "question";
  text: string;
  page: string;
}
export interface HistorySettings {
  keep_days: number | null;
}
export interface Hover {
  action: "hover";
  at: Spot | null;
}
export interface InputSource {
  name: string;
  label: string;
  column: number | null;
  is_settled: boolean;
  is_secret: boolean;
}
export interface InvalidField {
  name: string;
  cause: string;
}
export interface Line {
  text: string;
  kind?: "control" | "heading" | "item" | "record" | "text";
  mark?: "error" | "message" | null;
}
export interface Link {
  url: string;
  in_new_tab: boolean;
  leaves_edits: boolean;
}
export interface LinkedCell {
  text: string;
  links?: Array<string>;
}
export interface ListedModel {
  name: string;
  context_tokens: number | null;
  sees_images: boolean | null;
}
export interface ListedRoutine {
  name: string;
  path: string;
  routine: Routine | null;
  problem: Phrase | null;
  runs: Array<Run>;
  next_run: number | null;
  permissions: Permissions | null;
  remarks: Array<Phrase>;
  checks: Array<Array<Phrase>>;
  can_watch: boolean;
  figures: Array<[number, number]>;
}
export interface Log {
  entries: Array<Record<string, string | number>>;
  dropped: number;
}
export interface McpServer {
  command: string | null;
  args: Array<string>;
  url: string | null;
  enabled: boolean;
  backend: "auto" | "docker" | "native" | "wasm" | null;
  image: string | null;
  network: "bridge" | "host" | "none" | boolean | null;
  sandbox: boolean;
  env: Record<string, string>;
  secrets: Array<string>;
  timeout_secs: number | null;
  folders: Array<string>;
  writable_folders: Array<string>;
  client_id: string | null;
  redirect_uri: string | null;
}
export interface McpSettings {
  servers: Record<string, McpServer>;
}
export interface ModelChoice {
  provider?: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter";
  name?: string | null;
  base_url?: string | null;
  context_tokens?: number | null;
  api?: "chat" | "messages" | "ollama" | "responses" | null;
  vision?: boolean | null;
  small?: boolean | null;
  headers?: Record<string, string> | null;
}
export interface ModelSettings {
  provider: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter";
  name: string | null;
  base_url: string | null;
  context_tokens: number | null;
  api: "chat" | "messages" | "ollama" | "responses" | null;
  vision: boolean | null;
  small: boolean | null;
  headers: Record<string, string> | null;
  summary: SummaryChoice;
  remembered: Record<string, ProviderSettings>;
}
export interface ModelTested {
  name: string;
  reply: string;
  seconds: number;
  context_tokens: number;
  sees_images: boolean;
}
export interface NativeSettings {
  shell: string | null;
  env: Record<string, string>;
}
export interface Notes {
  dialogs: Array<PageDialog>;
  invalid_fields: Array<InvalidField>;
  troubles: Array<Phrase>;
  remarks: Array<Phrase>;
}
export interface Notice {
  type: "notice";
  message: string;
  phrase: Phrase | null;
}
export interface NoticeFrame {
  kind: "notice";
  notification: unknown;
}
export interface Opened {
  tab: Tab;
  has_downloads?: boolean;
  has_closed?: boolean;
  wants_sign_in?: boolean;
}
export interface PageDialog {
  kind: "alert" | "beforeunload" | "confirm" | "prompt";
  text: string;
  outcome: "accepted" | "answered" | "dismissed";
}
export interface PageOutcome {
  url: string;
  has_begun?: boolean;
  status?: number;
  language?: string;
  is_loading?: boolean;
  is_unreadable?: boolean;
  requests?: Array<SentRequest>;
  fresh?: Array<Line>;
  gone?: Array<Line>;
  wants_login?: boolean;
  edits?: Array<FieldEdit>;
}
export interface PageRef {
  id: number;
  url: string;
  title: string;
}
export interface PageTable {
  columns: Array<string>;
  keys: Array<string>;
  rows: Array<Array<string>>;
  links: Array<Array<string>>;
  footer: Array<string>;
  position: number;
  others: Array<string>;
  list_path: string;
  total: number | null;
  gap: string;
  pager: Pager | null;
  possible_pagers: Array<Pager>;
  has_earlier_pages: boolean;
  has_later_pages: boolean;
  language: string;
}
export interface PageText {
  tab: Tab;
  text: string;
  root: string;
  links: Array<string>;
  pdf?: string | null;
  notes?: Notes | null;
  controls?: Array<Control>;
  has_downloads?: boolean;
}
export interface Pager {
  selector: string;
  name: string;
  is_enabled: boolean;
}
export interface Parameter {
  default?: string | null;
  secret?: boolean;
  label?: string;
  control?: "box" | "choice" | "date" | "file" | "lines" | "number" | "text";
  options?: Array<string>;
  composed?: boolean;
  detail?: string;
  may_be_empty?: boolean;
  language?: string;
}
export interface Paused {
  type: "paused";
  state: "continued" | "held" | "pausing";
}
export interface PermissionSettings {
  mode: "ask" | "auto" | "read";
  allow_sites: Array<string>;
  block_sites: Array<string>;
}
export interface Permissions {
  mode: "ask" | "auto" | "read";
  sites: Array<string>;
  grants: Array<Grant>;
  steps_only: Array<Grant>;
}
export interface Phrase {
  code: string;
  parameters?: Record<string, string | number | Phrase | Array<Phrase>>;
}
export interface Picture {
  png: string;
  scale: number;
}
export interface Pointed {
  purpose: "check" | "keep" | "table" | "watch";
  text: string;
}
export interface Press {
  action: "press";
  key: string;
}
export interface Preview {
  text: string | null;
  columns: Array<string>;
  rows: Array<Array<string>>;
  row_count: number;
  encoding: string | null;
  sheet: string;
  sheets: Array<string>;
  notes: Array<Phrase>;
}
export interface Problem {
  said: Phrase;
  remedy?: "again" | "as_written" | "columns" | "form_locale" | "include" | "locale" | "sheet" | null;
  input?: string;
}
export interface Proposal {
  kind: "keep_routine" | "remember" | "schedule";
  name: string;
  value?: string;
  earlier?: string;
  next_runs?: Array<number>;
  inputs?: Array<string>;
  outline?: unknown;
}
export interface ProviderInfo {
  provider: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter";
  base_url: string | null;
  model: string | null;
  secret: string | null;
  needs_key: boolean;
}
export interface ProviderSettings {
  provider: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter";
  name: string | null;
  base_url: string | null;
  context_tokens: number | null;
  api: "chat" | "messages" | "ollama" | "responses" | null;
  vision: boolean | null;
  small: boolean | null;
  headers: Record<string, string> | null;
  summary: SummaryChoice;
}
export interface Pushed {
  revision: number;
  outdated: Array<string>;
  refused: Record<string, Phrase>;
}
export interface PushedChange {
  path: string;
  type: "directory" | "file" | null;
  upload: Upload | null;
}
export interface Question {
  type: "question";
  id: string;
  question: string;
  options?: Array<string>;
  multiple?: boolean;
  tab_id?: number | null;
  phrase?: Phrase | null;
}
export interface Receipt {
  type: "receipt";
  id: string;
  items: Array<ReceiptItem>;
  undoes: string | null;
  withdrawn: Array<string>;
}
export interface ReceiptItem {
  id: string;
  kind: "command" | "edited" | "file" | "sent" | "tab";
  subject: string;
  summary: string;
  fields: Array<ChangedField>;
  outcome: "failed" | "succeeded" | "unknown";
  can_undo: boolean;
  phrase: Phrase;
}
export interface Recorded {
  steps: Array<ShownStep>;
  warnings: Array<Phrase>;
  is_on: boolean;
  is_watch: boolean;
  pointing: "check" | "keep" | "table" | "watch" | null;
  amendment: Amendment | null;
}
export interface RecordingView {
  routine: Routine | null;
  warnings: Array<Phrase>;
  is_on: boolean;
  is_watch: boolean;
  pointing: "check" | "keep" | "table" | "watch" | null;
  amendment: Amendment | null;
  watched: string;
}
export interface ReplyFrame {
  kind: "reply";
  id: number;
  result: unknown;
}
export interface RequestFrame {
  kind: "request";
  id: number;
  call: unknown;
}
export interface Response {
  status: number;
  headers: Record<string, string>;
  location: string | null;
  body: string;
}
export interface Resumed {
  type: "resumed";
}
export interface Retracted {
  type: "retracted";
}
export interface Review {
  control: string;
  context?: string;
  fields?: Array<ReviewField>;
  beside?: Array<string>;
  question?: string;
  request?: string;
}
export interface ReviewField {
  label: string;
  value: string;
  is_typed?: boolean;
  is_hidden?: boolean;
  editor?: "box" | "choice" | "date" | "lines" | "text" | "time" | null;
  options?: Array<string>;
  group?: string;
  is_required?: boolean;
}
export interface Routine {
  version: 3;
  goal: string;
  schedule: string;
  notify: "always" | "changes";
  notify_below: number | null;
  notify_above: number | null;
  scheduled_inputs: Record<string, string>;
  parameters: Record<string, Parameter>;
  permissions: Permissions;
  steps: Array<RoutineStep>;
}
export interface RoutineOutline {
  routine: Routine;
  sites: Array<string>;
  checks: Array<Array<Phrase>>;
  remarks: Array<Phrase>;
}
export interface RoutineStep {
  tool: string;
  arguments?: Record<string, unknown>;
  find?: Array<ElementDescriptor>;
  tab?: number | null;
  expect?: Expect | null;
  compose?: Array<string>;
  elements?: Record<string, ElementDescriptor>;
  written_for?: Record<string, string>;
  watch?: Array<string>;
  watch_between?: Array<string>;
  keep?: string;
  calls?: Array<ExpectedCall>;
  delegated?: Array<DelegatedCall>;
  tab_ids?: Record<string, number>;
  unless_opened?: boolean;
  consequential?: Array<Grant> | null;
}
export interface RowResult {
  number: number;
  label: string;
  line: number;
  id: string;
  values: Record<string, string>;
  problems: Array<Problem>;
  state: "failed" | "succeeded" | "unknown" | "not_run" | "running" | "waiting";
  message: string;
  phrase: Phrase | null;
  conversation: string;
  is_held: boolean;
  kept: Record<string, string>;
}
export interface Run {
  time: number;
  conversation: string;
  outcome: "failed" | "handed_over" | "replayed";
  message: string;
  result: "failed" | "succeeded" | "unknown" | "skipped" | null;
  state: "ended" | "running" | "stopped" | "waiting";
  said: string;
  changes: Array<ChangedValue>;
  phrase: Phrase | null;
  is_table: boolean;
  kept: Record<string, string>;
}
export interface RuntimeReport {
  backends: Array<BackendState>;
  chosen: string | null;
  reason: Phrase;
  isolation: Phrase | null;
}
export interface RuntimeSettings {
  backend: "auto" | "docker" | "native" | "wasm";
  default_timeout_secs: number;
  max_timeout_secs: number | null;
  max_output_bytes: number;
  env_whitelist: Array<string>;
  native: NativeSettings;
  docker: DockerSettings;
  wasm: WasmSettings;
}
export interface SandboxSettings {
  backend: "auto" | "bubblewrap" | "none";
  allow_network: boolean;
  writable_paths: Array<string>;
}
export interface SavedText {
  name: string;
  value: string;
}
export interface ScriptCall {
  name: string;
  arguments: unknown;
}
export interface ScriptEnd {
  left_calls: boolean;
  result?: unknown;
}
export interface Scroll {
  action: "scroll";
  direction: "bottom" | "down" | "left" | "right" | "top" | "up" | null;
}
export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}
export interface SearchSettings {
  engine: "baidu" | "bing" | "brave" | "duckduckgo" | "google" | "searxng" | "tavily";
  fallback: Array<"baidu" | "bing" | "brave" | "duckduckgo" | "google" | "searxng" | "tavily">;
  duckduckgo: EngineSettings;
  bing: EngineSettings;
  baidu: EngineSettings;
  google: GoogleSettings;
  brave: EngineSettings;
  tavily: EngineSettings;
  searxng: EngineSettings;
}
export interface SecretsView {
  places: Record<string, "environment" | "keyring" | "memory">;
  has_keyring: boolean;
  marks: Record<string, string>;
  withheld: Array<string>;
}
export interface SecuritySettings {
  sandbox: SandboxSettings;
}
export interface SentRequest {
  method: string;
  url: string;
  status: number;
  is_page: boolean;
  keywords?: Record<string, string>;
}
export interface ServerState {
  problem: Phrase | null;
  needs_sign_in: boolean;
  is_signed_in: boolean;
  sign_in_is_in_memory: boolean;
  has_network: boolean;
  is_isolated: boolean;
  private_folder: string;
  is_sandboxed: boolean;
  also_sees: Array<string>;
  unshared_folders: Array<string>;
}
export interface Settings {
  version: 1;
  model: ModelSettings;
  search: SearchSettings;
  browser: BrowserSettings;
  permissions: PermissionSettings;
  agent: AgentSettings;
  history: HistorySettings;
  runtime: RuntimeSettings;
  security: SecuritySettings;
  mcp: McpSettings;
  tools: Record<string, ToolSettings>;
  custom_tools: Record<string, CustomTool>;
}
export interface SettingsView {
  path: string;
  settings: Settings | null;
  warnings: Array<Phrase>;
  problem: Phrase | null;
  mistakes: Record<string, Phrase>;
}
export interface ShownStep {
  tool: string;
  arguments: Record<string, unknown>;
  targets: Array<ElementDescriptor>;
  tab_id: number;
  url: string;
  frame_url: string;
  outcome: StepOutcome;
  pointed?: Pointed | null;
  trigger?: Trigger | null;
}
export interface SkillAdded {
  name: string;
  is_installed: boolean;
}
export interface SkillSummary {
  name: string;
  description: string;
  scripts: Array<string>;
  warnings: Array<Phrase>;
  compatibility: string;
}
export interface SkillsView {
  skills: Array<SkillSummary>;
  problems: Record<string, Phrase>;
}
export interface SlashCommand {
  kind: "prompt" | "routine" | "skill";
  name: string;
  text: string;
  parameters: Record<string, Parameter>;
}
export interface Spot {
  x: number;
  y: number;
  in_viewport: boolean;
}
export interface Status {
  type: "status";
  message: string;
  fraction: number | null;
  phrase: Phrase | null;
}
export interface Steering {
  type: "steering";
  message: UserSaid;
}
export interface StepOutcome {
  took_effect?: "maybe" | "no" | "yes";
  error?: ErrorCode | null;
  page?: PageOutcome | null;
  dialogs?: Array<PageDialog>;
  invalid_fields?: Array<InvalidField>;
  new_tabs?: Record<string, string>;
  downloads?: Array<string>;
  awaits_download?: boolean;
  is_page_for_file?: boolean;
  earlier_values?: Array<string | null>;
  consequential?: Array<Grant>;
  exit_code?: number;
  timed_out?: boolean;
}
export interface StoredGrant {
  id: number;
  grant: Grant;
  conversation: string;
  title: string | null;
  time: number;
}
export interface SubAgentEvent {
  type: "sub_agent_event";
  agent_id: string;
  description: string;
  event: UserSaid | Steering | Resumed | Text | Thinking | Retracted | ToolCalled | ToolOutput | ToolFinished | SubAgentEvent | Usage | Status | Notice | Citation | Question | Approval | Answered | TasksChanged | Paused | Receipt | Failed | Done;
}
export interface SummaryChoice {
  provider: "anthropic" | "deepseek" | "gemini" | "local" | "ollama" | "openai" | "openai-compatible" | "openrouter" | null;
  name: string | null;
  base_url: string | null;
  context_tokens: number | null;
  api: "chat" | "messages" | "ollama" | "responses" | null;
  headers: Record<string, string> | null;
}
export interface Survey {
  targets?: Array<Target>;
  named_frames?: Array<string>;
  holds_secret?: boolean;
  fault?: Fault | null;
}
export interface Tab {
  id: number;
  url: string;
  title: string;
  active: boolean;
  windowId: number;
  index: number;
  audible: boolean;
  status: string;
}
export interface TableChoices {
  sheet?: string;
  columns?: Record<string, string>;
  inputs?: Record<string, string>;
  defaults?: boolean;
  locale?: string;
  form_locale?: string;
  as_written?: Array<string>;
  include?: Array<number>;
  skip_problems?: boolean;
}
export interface TablePreview {
  source: string;
  columns: Array<string>;
  rows: Array<Array<string>>;
  row_count: number;
}
export interface TableView {
  routine: string;
  name: string;
  sheet: string;
  sheets: Array<string>;
  columns: Array<string>;
  inputs: Array<InputSource>;
  choices: TableChoices;
  rows: Array<RowResult>;
  problems: Array<Problem>;
  notes: Array<Phrase>;
  path: string;
  state: "ended" | "preview" | "running" | "stopped";
  conversation: string;
  is_paused: boolean;
  receipt: string;
}
export interface Target {
  frame_id: number;
  frame_url: string;
  document: string;
  handle: number;
  descriptor: ElementDescriptor;
  is_button: boolean;
  near_secret: boolean;
  form_urls: Array<string>;
  link: Link | null;
}
export interface Task {
  id: string;
  subject: string;
  description: string;
  status: "completed" | "in_progress" | "pending";
}
export interface TasksChanged {
  type: "tasks";
  tasks: Array<Task>;
}
export interface Text {
  type: "text";
  delta: string;
}
export interface Thinking {
  type: "thinking";
  delta: string;
}
export interface ToolCalled {
  type: "tool_call";
  id: string;
  name: string;
  arguments: unknown;
  parent: string | null;
}
export interface ToolFinished {
  type: "tool_result";
  id: string;
  name: string;
  result: unknown;
  is_error: boolean | null;
  shows_typed_text: boolean | null;
  parent: string | null;
  phrase: Phrase;
  summary: Phrase;
}
export interface ToolOutput {
  type: "tool_output";
  id: string;
  delta: string;
}
export interface ToolSettings {
  enabled: boolean;
  timeout_secs: number | null;
}
export interface ToolSwitch {
  name: string;
  description: string;
  effect: string;
  enabled: boolean;
}
export interface ToolSwitches {
  tools: Array<ToolSwitch>;
  missing: Array<Phrase>;
}
export interface Travel {
  action: "travel";
  to: "back" | "forward" | "reload";
}
export interface Trigger {
  review: Review;
  page: string;
  kind?: "button" | "choice" | "field" | "link" | "other";
  names?: Array<string>;
  method?: string;
  address?: string;
  identifiers?: Array<string>;
  hints?: Array<string>;
  choices?: Array<string>;
  neighbours?: Array<string>;
  dialog?: "alert" | "plain" | null;
  has_open_dialog?: boolean;
  is_search?: boolean;
  has_card?: boolean;
  has_message?: boolean;
  has_generated_password?: boolean;
}
export interface TypeText {
  action: "typetext";
  text: string;
}
export interface TypedValue {
  handle: number;
  value: string;
  is_added: boolean;
}
export interface Upload {
  id: string;
  size: number;
  last: string;
}
export interface Usage {
  type: "usage";
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
}
export interface UserSaid {
  type: "user_message";
  id: string;
  text: string;
  tabs: Array<PageRef>;
  files: Array<string>;
  images: Array<string>;
  from_first_tab: boolean;
}
export interface Versions {
  protocol: number;
  version: string;
}
export interface Wait {
  action: "wait";
  text: string | null;
  selector: string | null;
  gone: boolean;
  seconds: number;
}
export interface WasmCapabilities {
  filesystem_read: Array<string>;
  filesystem_write: Array<string>;
  network: boolean;
  env_vars: Array<string>;
  timeout_secs: number | null;
  max_memory_mb: number | null;
}
export interface WasmSettings {
  engine: "wasmer" | "wasmtime";
  module_path: string | null;
  timeout_secs: number;
  max_memory_mb: number;
  capabilities: WasmCapabilities;
}
export interface WatchedValue {
  descriptor: ElementDescriptor;
  text: string;
}
export interface WrittenFile {
  path: string;
  size: number;
}
