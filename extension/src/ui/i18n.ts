import { signal } from "@preact/signals";

type Messages = Record<string, { message: string }>;

export const LANGUAGES = { en: "English", ar: "العربية", zh_CN: "简体中文" };

/** `chrome.i18n` only ever speaks the browser's language, so another choice is read from its file. */
const chosen = signal<Messages | undefined>(undefined);

export async function loadLanguage(folder: string): Promise<void> {
  chosen.value = folder in LANGUAGES ? await (await fetch(`/_locales/${folder}/messages.json`)).json() : undefined;
}

/** The text for a key of `extension/locales`, with each `{name}` filled in. Call it while rendering. */
export function t(key: string, values: Record<string, string | number> = {}): string {
  return (message(key) || key).replace(/\{(\w+)\}/g, (whole, name: string) => {
    const value = values[name];
    if (value === undefined) return whole;
    if (typeof value === "number") return value.toLocaleString(t("languageTag"));
    return isolated(value);
  });
}

/** An address or a file name must not reorder the Arabic around it. */
export const isolated = (text: string) => (t("languageDirection") === "rtl" ? `\u2068${text}\u2069` : text);

export function hasText(key: string): boolean {
  return Boolean(message(key));
}

export function message(key: string): string {
  return chosen.value?.[key]?.message ?? chrome.i18n.getMessage(key);
}
