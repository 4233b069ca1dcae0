/**
 * The host writes in English, for models and terminals too. Its usual sentences are listed in `host.json`, so that
 * a page can know them and say them in its own language. What a server or a program wrote stays as it is.
 */

import english from "../../locales/en/host.json";
import { asKnown } from "../bridge/errors";
import type { Phrase } from "../protocol";
import { hasText, t } from "./i18n";
import { phraseText } from "./phrase-text";

const PLACEHOLDER = /\{(\w+)\}/g;
const UP_TO_A_PAUSE = /.*?(?:[.:;]\s+|$)/sy;

// The longest first, since a short one may be the start of another.
const SENTENCES = Object.entries(english)
  .filter(([key]) => key.startsWith("said_"))
  .sort(([, one], [, other]) => other.length - one.length)
  .map(([key, sentence]) => ({ key, pattern: patternOf(sentence) }));

export function hostText(message: string): string {
  if (t("languageTag") === "en") return message;
  let translated = "";
  for (let at = 0; at < message.length; ) {
    const { text, length } = sentenceAt(message, at);
    translated += text;
    at += length;
  }
  return translated;
}

/** An event that an earlier release stored has only its English words. */
export function eventText({ message, phrase }: { message: string; phrase?: Phrase | null }): string {
  return (phrase && phrase.code !== "verbatim" && phraseText(phrase)) || hostText(message);
}

/** An error of which no sentence is known gets one for its kind, before the host's own words. */
export function errorText(error: unknown): string {
  const { code, message, phrase } = asKnown(error);
  if (phrase.code !== "verbatim") return phraseText(phrase);
  const text = hostText(message);
  const needsLead = text === message && t("languageTag") !== "en" && hasText(`failed_${code}`);
  return needsLead ? `${t(`failed_${code}`)} \u2068${message}\u2069` : text;
}

function sentenceAt(message: string, at: number): { text: string; length: number } {
  for (const { key, pattern } of SENTENCES) {
    pattern.lastIndex = at;
    const found = pattern.exec(message);
    if (!found) continue;
    const values = { ...found.groups };
    if (values.who) values.who = hostText(values.who);
    return { text: t(key, values) + found.at(-1), length: found[0].length };
  }
  UP_TO_A_PAUSE.lastIndex = at;
  const text = UP_TO_A_PAUSE.exec(message)?.[0] ?? message.slice(at);
  return { text, length: text.length };
}

/** No value runs past the end of a sentence, and one at the start not past a colon either. */
function patternOf(sentence: string): RegExp {
  const parts = sentence.split(PLACEHOLDER).map((part, index) => {
    if (index % 2 === 0) return part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const stop = index === 1 && sentence.startsWith("{") ? "[.:] " : "\\. ";
    return `(?<${part}>(?:(?!${stop}).){1,500}?)`;
  });
  return new RegExp(`${parts.join("")}([.;]?(?:\\s+|$))`, "y");
}
