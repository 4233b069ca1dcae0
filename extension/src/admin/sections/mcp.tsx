import { LogOut, Plug, Plus, Trash2 } from "lucide-preact";
import { askHost, onNotification } from "../../bridge/client";
import type { McpServer, ServerState } from "../../protocol";
import {
  askText,
  Badge,
  Banner,
  Button,
  Card,
  CodeBlock,
  confirmAction,
  dropDrafts,
  IconButton,
  keyPart,
  ListSetting,
  phraseText,
  SwitchSetting,
  saveSettings,
  secrets,
  settings,
  type Test,
  TestButtons,
  TextSetting,
  t,
  toast,
  toastError,
  useTest,
} from "../../ui";
import { useLiveLoad } from "../live";
import { addSection } from "../registry";
import { ServerKeys } from "../server-keys";

const MAX_NAME_CHARS = 60;
const REDIRECT_URI = "http://127.0.0.1:47219/callback";

addSection({
  id: "mcp",
  group: "extend",
  title: "mcpServers",
  description: "mcpDescription",
  icon: Plug,
  order: 60,
  view: Servers,
});

function Servers() {
  const servers = settings.value?.mcp.servers ?? {};
  const states = useLiveLoad((abort) => askHost("mcp.list", {}, abort), [settings.value, secrets.value]);
  async function add() {
    const typed = await askText(t("serverName"), "");
    if (!typed) return;
    // The name is part of its keys' names, which are typed in a terminal.
    const name = typed.replace(/[^\p{L}\p{M}\p{N}_-]+/gu, "_");
    if (!/[\p{L}\p{N}]/u.test(name) || name.length > MAX_NAME_CHARS) toast(t("serverNameWrong"), "danger");
    else if (Object.hasOwn(settings.value?.mcp.servers ?? {}, name)) toast(t("serverNameTaken", { name }), "danger");
    else await saveSettings({ [`mcp.servers.${name}.enabled`]: true }).catch(toastError);
  }
  return (
    <>
      {Object.entries(servers).map(([name, server]) => (
        <Server key={name} name={name} server={server} state={states.value?.[name]} reload={states.reload} />
      ))}
      <div class="row">
        <Button name="add-server" icon={Plus} onClick={add}>
          {t("addServer")}
        </Button>
      </div>
      <Card title={t("serveMcp")} description={t("serveMcpHint")}>
        <CodeBlock text={'{"mcpServers": {"tabwright": {"command": "tabwright", "args": ["mcp"]}}}'} />
      </Card>
    </>
  );
}

interface ServerProps {
  name: string;
  server: McpServer;
  state?: ServerState;
  reload(): void;
}

function pathOf(name: string): string {
  return `mcp.servers.${keyPart(name)}`;
}

function Server(props: ServerProps) {
  const { name, server, state } = props;
  const path = pathOf(name);
  async function remove() {
    if (!(await confirmAction(t("deleteServer", { name })))) return;
    dropDrafts(path);
    await saveSettings({ [path]: null }).catch(toastError);
  }
  return (
    <Card title={name} actions={<IconButton name="delete-server" icon={Trash2} label={t("delete")} onClick={remove} />}>
      <SwitchSetting path={`${path}.enabled`} label={t("enabled")} />
      {(server.command || !server.url) && (
        <TextSetting
          code
          path={`${path}.command`}
          label={t("command")}
          hint={t(server.url ? "serverCommandUnused" : "serverCommandHint")}
          placeholder="uvx mcp-server-time"
        />
      )}
      {(server.url || !server.command) && (
        <TextSetting
          code
          path={`${path}.url`}
          label={t(server.url ? "address" : "serverUrl")}
          placeholder="https://example.org/mcp"
          confirm={async () => !state?.is_signed_in || confirmAction(t("changeSignsOut", { name }), t("changeIt"))}
        />
      )}
      {server.command && !server.url && (
        <>
          <ListSetting path={`${path}.args`} label={t("serverArguments")} />
          <SwitchSetting
            path={`${path}.network`}
            fallback={server.network ? server.network !== "none" : state?.has_network}
            label={t("serverNetwork")}
            hint={t(state?.is_isolated === false ? "serverNotIsolated" : "serverNetworkHint")}
          />
          {(state?.is_sandboxed || !server.sandbox) && (
            <SwitchSetting path={`${path}.sandbox`} label={t("serverSandbox")} hint={t("serverSandboxHint")} />
          )}
          {server.enabled && state && <Folders {...props} state={state} />}
        </>
      )}
      {server.url && (
        <TextSetting code path={`${path}.client_id`} label={t("serverClientId")} hint={t("serverClientIdHint")} />
      )}
      {server.url && server.client_id && (
        <TextSetting code path={`${path}.redirect_uri`} label={t("serverRedirect")} placeholder={REDIRECT_URI} />
      )}
      <ServerKeys name={name} path={path} server={server} />
      {server.enabled && <Connection {...props} />}
    </Card>
  );
}

function Folders({ name, server, state }: ServerProps & { state: ServerState }) {
  const path = pathOf(name);
  if (!state.is_isolated) return <p class="hint">{t("serverSeesAll")}</p>;
  const share = (key: "folders" | "writable_folders", folder: string) =>
    saveSettings({ [`${path}.${key}`]: [...server[key], folder] }).catch(toastError);
  return (
    <>
      <p class="hint">
        {state.private_folder
          ? `${t("serverSees")} ${t("serverOwnFolder", { folder: state.private_folder })}`
          : t("serverSeesNone")}
      </p>
      {state.also_sees.length > 0 && (
        <>
          <p class="hint">{t("serverAlsoSees")}</p>
          <CodeBlock text={state.also_sees.join("\n")} />
        </>
      )}
      {state.unshared_folders.map((folder) => (
        <Banner key={folder} tone="warning">
          <p>{t("serverNamesFolder", { folder })}</p>
          <div class="row">
            <Button name="share-to-read" onClick={() => share("folders", folder)}>
              {t("shareToRead")}
            </Button>
            <Button name="share-to-change" onClick={() => share("writable_folders", folder)}>
              {t("shareToChange")}
            </Button>
          </div>
        </Banner>
      ))}
      <div class="columns">
        <ListSetting path={`${path}.folders`} rows={2} label={t("serverFolders")} />
        <ListSetting
          path={`${path}.writable_folders`}
          rows={2}
          label={t("serverWritableFolders")}
          hint={t("serverWritableFoldersHint")}
        />
      </div>
    </>
  );
}

function Connection({ name, server, state, reload }: ServerProps) {
  const subject = {
    paths: [pathOf(name), "runtime", "security"],
    keys: server.secrets.map((secret) => `mcp.${name}.${secret}`),
  };
  const test: Test<string[]> = useTest((abort) => {
    if (signIn.error) signIn.cancel();
    return askHost("mcp.test", { name }, abort).finally(reload);
  }, subject);
  const signIn: Test<void> = useTest(async (abort) => {
    test.cancel();
    await signInTo(name, abort).finally(reload);
    void test.run();
  }, subject);
  async function signOut() {
    test.cancel();
    await askHost("mcp.sign_out", { name }).then(reload, toastError);
  }
  // The host's state also knows of what a chat has met since the test.
  const problem = signIn.error ?? test.error ?? (state?.problem && phraseText(state.problem));
  return (
    <>
      <div class="row">
        <TestButtons name="test-server" test={test} />
        {state?.is_signed_in && (
          <>
            <Button name="sign-out" icon={LogOut} onClick={signOut}>
              {t("signOut")}
            </Button>
            <Badge tone="success">{t("signedIn")}</Badge>
          </>
        )}
        {server.url && state && !state.is_signed_in && (
          <TestButtons name="sign-in" test={signIn}>
            {t("signIn")}
          </TestButtons>
        )}
      </div>
      {signIn.busy && <Banner>{t("signInWaiting")}</Banner>}
      {state?.is_signed_in && state.sign_in_is_in_memory && <p class="hint">{t("signInNoKeyring")}</p>}
      {problem && !test.busy && !signIn.busy && <Banner tone="danger">{problem}</Banner>}
      {test.value && !problem && (
        <Banner tone="success">
          {test.value.length ? t("serverTools", { tools: test.value.join(", ") }) : t("serverNoTools")}
        </Banner>
      )}
    </>
  );
}

/** The host names the page to sign in on, which is open for as long as it waits. */
async function signInTo(name: string, abort: AbortSignal): Promise<void> {
  let opened: Promise<chrome.tabs.Tab> | undefined;
  const own = await chrome.tabs.getCurrent();
  const stop = onNotification("mcp.sign_in_began", (began) => {
    if (began.name === name) opened ??= chrome.tabs.create({ url: began.url, openerTabId: own?.id });
  });
  const closed = new AbortController();
  let hasAnswered = false;
  async function onUpdated(tabId: number, { url }: { url?: string }) {
    // The last page invites the user to close it, while the host may still be fetching the token.
    if (url && tabId === (await opened)?.id) hasAnswered ||= new URL(url).searchParams.has("code");
  }
  async function onRemoved(tabId: number) {
    if (tabId === (await opened)?.id && !hasAnswered) closed.abort();
  }
  chrome.tabs.onUpdated.addListener(onUpdated);
  chrome.tabs.onRemoved.addListener(onRemoved);
  try {
    await askHost("mcp.sign_in", { name }, AbortSignal.any([abort, closed.signal]));
  } catch (error) {
    throw closed.signal.aborted ? new Error(t("signInTabClosed")) : error;
  } finally {
    stop();
    chrome.tabs.onUpdated.removeListener(onUpdated);
    chrome.tabs.onRemoved.removeListener(onRemoved);
    const id = (await opened)?.id;
    if (id) await chrome.tabs.remove(id).catch(() => undefined); // the user may have closed it
  }
}
