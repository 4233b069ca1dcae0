import { signal } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { SecretsView } from "../protocol";
import { Button, IconButton } from "./button";
import { Field, type Labelled } from "./fields";
import { useAction, useLoad } from "./hooks";
import { t } from "./i18n";
import { toast } from "./toast";

/** Which keys exist and where. Reading it may raise the keyring's unlock prompt, so only a `SecretField` does. */
export const secrets = signal<SecretsView | undefined>(undefined);
let listing: Promise<SecretsView> | undefined;

async function listSecrets(): Promise<void> {
  listing ??= askHost("secrets.list", {}).finally(() => {
    listing = undefined;
  });
  secrets.value = await listing;
}

/** Takes a key to the host, and never shows it again. `name` is the secret's, such as `model.openai`. */
export function SecretField(props: Labelled & { name: string }) {
  const { name, hint } = props;
  const [draft, setDraft] = useState("");
  const list = useLoad(listSecrets);
  const save = useAction(async (value: string) => {
    secrets.value = await askHost("secrets.set", { name, value });
    setDraft("");
    toast(t("saved"));
  });
  const remove = useAction(async () => {
    secrets.value = await askHost("secrets.delete", { name });
  });
  const place = secrets.value?.places[name];
  const whereabouts = place ?? (secrets.value?.has_keyring === false ? "noKeyring" : "none");
  const notes = (
    <>
      {secrets.value && <div class={`key-place ${whereabouts}`}>{t(`key_${whereabouts}`)}</div>}
      {hint}
    </>
  );
  return (
    <Field {...props} hint={notes} error={save.error ?? remove.error ?? list.error}>
      {(attributes) => (
        <div class="row nowrap">
          <input
            {...attributes}
            class="input code"
            type="password"
            autocomplete="off"
            placeholder={place && "••••••••••••"}
            value={draft}
            onInput={(event) => setDraft(event.currentTarget.value)}
            onChange={(event) => event.currentTarget.value && save.run(event.currentTarget.value)}
          />
          <Button busy={save.busy} disabled={!draft} onClick={() => save.run(draft)}>
            {t("save")}
          </Button>
          {place && place !== "environment" && <IconButton icon={Trash2} label={t("keyDelete")} onClick={remove.run} />}
        </div>
      )}
    </Field>
  );
}
