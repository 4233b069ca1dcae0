import { Trash2 } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import { Button, IconButton } from "./button";
import { confirmAction } from "./dialog";
import { Field, type Labelled } from "./fields";
import { useAction, useLoad } from "./hooks";
import { t } from "./i18n";
import { changeSecrets, listSecrets, secrets } from "./secrets";
import { onPossibleChange } from "./settings";
import { toast } from "./toast";

interface Props extends Labelled {
  /** The secret's, such as `model.openai`. */
  name: string;
  /** Where the key is sent, if a change of that bears on it. */
  receiver?: string;
  takesFocus?: boolean;
}

/** Takes a key to the host, and never shows it again. */
export function SecretField(props: Props) {
  const { name, hint, receiver } = props;
  const input = useRef<HTMLInputElement>(null);
  const sent = useRef("");
  const [draft, setDraft] = useState("");
  const list = useLoad(listSecrets, [receiver]);
  // Not after a failure: closing the unlock prompt gives the page focus, which would raise the prompt again.
  useEffect(() => (list.error || list.busy ? undefined : onPossibleChange(list.reload)), [list.error, list.busy]);
  useEffect(() => void (props.takesFocus && input.current?.focus()), []);
  const change = useAction(changeSecrets);

  async function save(value: string) {
    if (!value || value === sent.current) return;
    sent.current = value;
    if (await change.run(() => askHost("secrets.set", { name, value }))) {
      setDraft((now) => (now === value ? "" : now));
      toast(t("saved"));
    }
    sent.current = "";
  }
  async function remove() {
    if (!(await confirmAction(t("keyDeleteQuestion", { name })))) return;
    await change.run(() => askHost("secrets.delete", { name }));
    input.current?.focus();
  }
  async function reassign() {
    await change.run(() => askHost("secrets.reassign", { name }));
    input.current?.focus();
  }

  const place = secrets.value?.places[name];
  const isWithheld = secrets.value?.withheld.includes(name);
  const whereabouts = isWithheld ? "withheld" : (place ?? (secrets.value?.has_keyring ? "none" : "noKeyring"));
  const notes = (
    <>
      {secrets.value && <div class={`key-place ${whereabouts}`}>{t(`key_${whereabouts}`)}</div>}
      {isWithheld && (
        <Button name="reassign-key" onClick={reassign}>
          {t("keyReassign")}
        </Button>
      )}
      {hint}
    </>
  );
  return (
    <Field {...props} hint={notes} error={change.error ?? list.error}>
      {(attributes) => (
        <div class="row nowrap">
          <input
            {...attributes}
            ref={input}
            class="input code"
            type="password"
            autocomplete="off"
            placeholder={place && "••••••••••••"}
            value={draft}
            onInput={(event) => setDraft(event.currentTarget.value)}
            onChange={(event) => save(event.currentTarget.value)}
          />
          <Button name="save-key" busy={change.busy} idle={!draft} onClick={() => save(draft)}>
            {t("save")}
          </Button>
          {place && place !== "environment" && (
            <IconButton name="delete-key" icon={Trash2} label={t("keyDelete")} onClick={remove} />
          )}
        </div>
      )}
    </Field>
  );
}
