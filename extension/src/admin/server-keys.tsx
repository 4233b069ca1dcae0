/** An MCP server's keys. Only a key's name goes into the settings, so one is added with its value. */
import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { McpServer } from "../protocol";
import { Button, Field, onSingleClick, SecretField, saveSettings, t, toastError, useAction } from "../ui";
import { changeSecrets } from "../ui/secrets";

// Words of letters, each perhaps with a small number. A token's long run of letters and digits is none.
const KEY_NAME =
  /^[a-z]{1,20}(?:\d{1,3}[a-z]{0,12})?(?:[-_]{1,2}(?:[a-z]{1,20}(?:\d{1,3}[a-z]{0,12})?|\d{1,3})){0,7}$/i;

export function ServerKeys({ name, path, server }: { name: string; path: string; server: McpServer }) {
  const [key, setKey] = useState("");
  const [value, setValue] = useState("");
  const receiver = JSON.stringify([server.url, server.command, server.args, server.image]);
  const adding = useAction(async () => {
    const added = key.trim();
    if (!KEY_NAME.test(added) || value.includes(added)) throw new Error(t("serverKeyNameWrong"));
    await saveSettings({ [`${path}.secrets`]: [...new Set([...server.secrets, added])] });
    await changeSecrets(() => askHost("secrets.set", { name: `mcp.${name}.${added}`, value }));
    setKey("");
    setValue("");
  });
  async function remove(removed: string) {
    await changeSecrets(() => askHost("secrets.delete", { name: `mcp.${name}.${removed}` }));
    await saveSettings({ [`${path}.secrets`]: server.secrets.filter((secret) => secret !== removed) });
  }
  return (
    <>
      {server.secrets.map((secret) => (
        <SecretField
          key={secret}
          name={`mcp.${name}.${secret}`}
          label={secret}
          receiver={receiver}
          hint={
            <Button name="remove-key" onClick={onSingleClick(() => remove(secret).catch(toastError))}>
              {t("serverKeyRemove", { name: secret })}
            </Button>
          }
        />
      ))}
      <div class="columns">
        <Field name="new-key-name" label={t("serverKeyName")} hint={t("serverSecretsHint")} error={adding.error}>
          {(attributes) => (
            <input
              {...attributes}
              class="input code"
              autocomplete="off"
              placeholder={server.url ? "Authorization" : "API_TOKEN"}
              value={key}
              onInput={(event) => setKey(event.currentTarget.value)}
            />
          )}
        </Field>
        <Field name="new-key-value" label={t("serverKeyValue")}>
          {(attributes) => (
            <div class="row nowrap">
              <input
                {...attributes}
                class="input code"
                type="password"
                autocomplete="off"
                value={value}
                onInput={(event) => setValue(event.currentTarget.value)}
              />
              <Button
                name="add-key"
                icon={Plus}
                busy={adding.busy}
                idle={!key || !value.trim()}
                onClick={() => adding.run()}
              >
                {t("serverKeyAdd")}
              </Button>
            </div>
          )}
        </Field>
      </div>
    </>
  );
}
