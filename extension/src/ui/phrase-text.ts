import type { Phrase } from "../protocol";
import { isolated, message, t } from "./i18n";

// The catalogues use Python's notation: `{name}`, `{count:,}` for a number in groups, and doubled braces for one.
const PLACEHOLDER = /\{\{|\}\}|\{(\w+)(:[^}]*)?\}/g;

/** In the user's language. Call it while rendering. */
export function phraseText({ code, parameters = {} }: Phrase): string {
  const fill = (whole: string, name?: string, format?: string): string => {
    if (name === undefined) return whole.charAt(0);
    const value = parameters[name] ?? "";
    if (Array.isArray(value)) return value.map(phraseText).filter(Boolean).join(" ");
    if (typeof value === "object") return phraseText(value);
    if (typeof value === "string") return isolated(value);
    return value.toLocaleString(t("languageTag"), { useGrouping: format?.includes(",") ?? false });
  };
  return message(`said_${code}`).replace(PLACEHOLDER, fill).trim();
}
