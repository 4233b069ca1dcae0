import { asKnown } from "../bridge/errors";
import { type Wording, worded } from "../bridge/phrases";
import type { Phrase } from "../protocol";
import { isolated, message, t } from "./i18n";

const CODE_SPAN = /`[^`]+`/g;

const IN_USERS_LANGUAGE: Wording = {
  template: (code) => message(`said_${code}`).replace(CODE_SPAN, isolated),
  value: (value, format) =>
    typeof value === "string"
      ? value && isolated(value)
      : value.toLocaleString(t("languageTag"), { useGrouping: format.includes(",") }),
};

/** In the user's language. Call it while rendering. */
export const phraseText = (said: Phrase) => worded(said, IN_USERS_LANGUAGE);

export const errorText = (error: unknown) => phraseText(asKnown(error).phrase);

/** An event that another release stored may have no phrase, or one that this release doesn't know. */
export const eventText = (event: { message: string; phrase?: Phrase | null }) =>
  (event.phrase && phraseText(event.phrase)) || isolated(event.message);
