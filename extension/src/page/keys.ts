/** From a key's name, as a model writes it, to what a key event holds. */
import { TabwrightError } from "../bridge/errors";

export interface Key {
  key: string;
  code: string;
  keyCode: number;
  altKey: boolean;
  ctrlKey: boolean;
  metaKey: boolean;
  shiftKey: boolean;
}

const NAMED: Record<string, number> = {
  ...{ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, PageUp: 33, PageDown: 34, End: 35, Home: 36 },
  ...{ ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40, Insert: 45, Delete: 46 },
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};
const ALIASES: Record<string, string> = {
  ...{ return: "Enter", numpadenter: "Enter", esc: "Escape", del: "Delete", space: " ", spacebar: " " },
  ...{ up: "ArrowUp", down: "ArrowDown", left: "ArrowLeft", right: "ArrowRight" },
};
const MODIFIERS = { altKey: /^(alt|option)$/i, ctrlKey: /^(control|ctrl)$/i, metaKey: /^(meta|cmd|command)$/i };

export function parseKey(text: string): Key {
  const held = text.split(/\+(?=.)/s).map((part) => part.trim() || part);
  const last = held.pop() ?? "";
  const key =
    ALIASES[last.toLowerCase()] ?? Object.keys(NAMED).find((name) => name.toLowerCase() === last.toLowerCase()) ?? last;
  const patterns = Object.entries({ ...MODIFIERS, shiftKey: /^shift$/i });
  const isKnown = key in NAMED || ([...key].length === 1 && !/\p{Cc}/u.test(key));
  if (!isKnown || !held.every((name) => patterns.some(([, pattern]) => pattern.test(name)))) {
    throw new TabwrightError(
      "invalid_arguments",
      `${text} is not a key like Enter, ArrowDown or Control+a. Use fill for text.`,
    );
  }
  const flags = Object.fromEntries(patterns.map(([flag, pattern]) => [flag, held.some((name) => pattern.test(name))]));
  const upper = key.toUpperCase();
  const code =
    key in NAMED
      ? key
      : key === " "
        ? "Space"
        : /^[A-Z]$/.test(upper)
          ? `Key${upper}`
          : /\d/.test(key)
            ? `Digit${key}`
            : "";
  const keyCode = NAMED[key] ?? (code ? upper.charCodeAt(0) : 0);
  return { key: flags.shiftKey && !(key in NAMED) ? upper : key, code, keyCode, ...flags } as Key;
}

export const typesText = (key: Key) => !(key.key in NAMED) && !key.ctrlKey && !key.metaKey && !key.altKey;

/** What the user copied is private, and belongs to no site. */
export const usesClipboard = (key: Key) =>
  ((key.ctrlKey || key.metaKey) && /^([cvx]|insert)$/i.test(key.key)) ||
  (key.shiftKey && /^(Insert|Delete)$/.test(key.key));
