/** Controls that are bound to a dotted key of config.toml, and save themselves. An emptied one gets its default. */
import { useState } from "preact/hooks";
import { useDraft } from "./drafts";
import { type Labelled, SelectField, SwitchField, TextInput, type TextOptions } from "./fields";
import { useAction } from "./hooks";
import { t } from "./i18n";
import { phraseText } from "./phrase-text";
import { saveSettings, settingAt, settingsView } from "./settings";
import { toast } from "./toast";

interface Bound extends Labelled {
  path: string;
}

interface TextProps extends Bound, TextOptions {
  /** Asked before a change that can't be undone. */
  confirm?(text: string): Promise<boolean>;
}

async function save(path: string, value: unknown): Promise<void> {
  await saveSettings({ [path]: value });
  toast(t("saved"));
}

function BoundText({ stored, read, ...props }: TextProps & { stored: string; read(text: string): unknown }) {
  const { path, confirm } = props;
  const draft = useDraft(path, stored, async (text) => {
    if (!confirm || (await confirm(text))) await save(path, read(text));
  });
  const mistake = settingsView.value?.mistakes[path];
  const error = draft.error ? `${t("notSaved")} ${draft.error}` : mistake && phraseText(mistake);
  return <TextInput name={path} {...props} {...draft} error={error} />;
}

/** The host reads the text, so a number may be in any script, and have a unit. */
export function TextSetting(props: TextProps) {
  return <BoundText {...props} stored={String(settingAt(props.path) ?? "")} read={(text) => text.trim() || null} />;
}

export function NumberSetting(props: TextProps) {
  return <TextSetting inputMode="decimal" {...props} />;
}

/** A list of strings, one a line. */
export function ListSetting(props: TextProps) {
  const stored = ((settingAt(props.path) ?? []) as string[]).join("\n");
  return <BoundText code rows={3} {...props} stored={stored} read={linesOf} />;
}

/** A table of strings, as `name: value` on each line. */
export function TableSetting(props: TextProps) {
  const lines = Object.entries(settingAt(props.path) ?? {}).map(([name, value]) => `${name}: ${value}`);
  return <BoundText code rows={2} {...props} stored={lines.join("\n")} read={linesOf} />;
}

function linesOf(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

/** Shows a choice while it is being saved, so that the next arrow key goes on from it. */
export function useChoice<T>(stored: T, saveChoice: (value: T) => Promise<void>) {
  const [pending, setPending] = useState<{ value: T }>();
  const saving = useAction(saveChoice);
  async function onChange(value: T) {
    const mine = { value };
    setPending(mine);
    await saving.run(value);
    setPending((last) => (last === mine ? undefined : last));
  }
  return { value: pending ? pending.value : stored, error: saving.error, onChange };
}

export function SelectSetting(props: Bound & { options: Record<string, string> }) {
  const choice = useChoice(String(settingAt(props.path) ?? ""), (value) => save(props.path, value || null));
  return <SelectField name={props.path} {...props} {...choice} />;
}

/** `fallback` is what is in force while the file doesn't say true or false. */
export function SwitchSetting(props: Bound & { fallback?: boolean }) {
  const stored = settingAt(props.path);
  const isOn = typeof stored === "boolean" ? stored : Boolean(props.fallback);
  return <SwitchField name={props.path} {...props} {...useChoice(isOn, (value) => save(props.path, value))} />;
}
