import { Plug, Plus, Trash2 } from "lucide-preact";
import { askHost } from "../../bridge/client";
import type { McpServer } from "../../protocol";
import {
  askText,
  Banner,
  Button,
  Card,
  CodeBlock,
  confirmAction,
  IconButton,
  ListSetting,
  SecretField,
  SwitchSetting,
  saveSettings,
  settings,
  TextSetting,
  t,
  toastError,
  useAction,
} from "../../ui";
import { addSection } from "../registry";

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
  async function add() {
    const name = (await askText(t("serverName"), ""))?.replace(/[^\w-]+/g, "_");
    if (name) await saveSettings({ [`mcp.servers.${name}.enabled`]: true }).catch(toastError);
  }
  return (
    <>
      {Object.entries(servers).map(([name, server]) => (
        <Server key={name} name={name} server={server} />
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

function Server({ name, server }: { name: string; server: McpServer }) {
  const path = `mcp.servers.${name}`;
  const test = useAction(() => askHost("mcp.test", { name }));
  const remove = async () =>
    (await confirmAction(t("deleteNamed", { name }))) && saveSettings({ [path]: null }).catch(toastError);
  return (
    <Card title={name} actions={<IconButton icon={Trash2} label={t("delete")} onClick={remove} />}>
      <SwitchSetting path={`${path}.enabled`} label={t("enabled")} />
      {!server.url && <TextSetting code path={`${path}.command`} label={t("command")} placeholder="mcp-server-time" />}
      {!server.command && (
        <TextSetting code path={`${path}.url`} label={t("serverUrl")} placeholder="https://example.org/mcp" />
      )}
      {server.command && <ListSetting path={`${path}.args`} label={t("serverArguments")} />}
      {server.command && <SwitchSetting path={`${path}.network`} label={t("serverNetwork")} />}
      <ListSetting
        path={`${path}.secrets`}
        rows={1}
        label={t("serverSecrets")}
        hint={t("serverSecretsHint")}
        placeholder="API_TOKEN"
      />
      {server.secrets.map((secret) => (
        <SecretField key={secret} name={`mcp.${name}.${secret}`} label={secret} />
      ))}
      <div class="row">
        <Button name="test-server" busy={test.busy} onClick={test.run}>
          {t("test")}
        </Button>
      </div>
      {test.error && <Banner tone="danger">{test.error}</Banner>}
      {test.value && <Banner tone="success">{t("serverTools", { tools: test.value.join(", ") })}</Banner>}
    </Card>
  );
}
