/** Controls that are bound to a dotted key of config.toml, and save themselves. An emptied one gets its default. */
import { type Labelled, SelectField, SwitchField, TextField, type TextOptions } from "./fields";
import { useAction } from "./hooks";
import { t } from "./i18n";
import { saveSettings, settingAt } from "./settings";
import { toast } from "./toast";

interface Bound extends Labelled {
  path: string;
}

function useSetting(path: string) {
  const save = useAction(async (value: unknown) => {
    await saveSettings({ [path]: value });
    toast(t("saved"));
  });
  return { stored: settingAt(path), save: save.run, field: { name: path, error: save.error } };
}

export function TextSetting(props: Bound & TextOptions) {
  const { stored, save, field } = useSetting(props.path);
  return (
    <TextField {...field} {...props} value={String(stored ?? "")} onChange={(text) => save(text.trim() || null)} />
  );
}

export function NumberSetting(props: Bound & TextOptions) {
  const { stored, save, field } = useSetting(props.path);
  const onChange = (text: string) => save(text.trim() ? readNumber(text) : null);
  return <TextField {...field} {...props} inputMode="decimal" value={String(stored ?? "")} onChange={onChange} />;
}

/** A list of strings, one a line. */
export function ListSetting(props: Bound & TextOptions) {
  const { stored, save, field } = useSetting(props.path);
  const onChange = (text: string) => save(text.split("\n").flatMap((line) => line.trim() || []));
  const value = ((stored ?? []) as string[]).join("\n");
  return <TextField code rows={3} {...field} {...props} value={value} onChange={onChange} />;
}

export function SelectSetting(props: Bound & { options: Record<string, string> }) {
  const { stored, save, field } = useSetting(props.path);
  return <SelectField {...field} {...props} value={String(stored ?? "")} onChange={(value) => save(value || null)} />;
}

/** `fallback` is the value of a key that the file leaves out. */
export function SwitchSetting(props: Bound & { fallback?: boolean }) {
  const { stored, save, field } = useSetting(props.path);
  return <SwitchField {...field} {...props} value={Boolean(stored ?? props.fallback)} onChange={save} />;
}

/** Takes Arabic and full-width digits, and thousands set apart. Other text goes to the host, which says what is wrong. */
function readNumber(text: string): number | string {
  const digits = text
    .normalize("NFKC")
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[,_\s٬](?=\d{3}(\D|$))/g, "")
    .replace("٫", ".");
  return Number.isFinite(Number(digits)) ? Number(digits) : text;
}
