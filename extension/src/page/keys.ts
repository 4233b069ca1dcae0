/** From a key's name, as a model writes it, to what a key event holds. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";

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
const PUNCTUATION: Record<string, [code: string, keyCode: number]> = {
  ...{ " ": ["Space", 32], ";": ["Semicolon", 186], "=": ["Equal", 187], ",": ["Comma", 188], "-": ["Minus", 189] },
  ...{ ".": ["Period", 190], "/": ["Slash", 191], "`": ["Backquote", 192], "[": ["BracketLeft", 219] },
  ...{ "\\": ["Backslash", 220], "]": ["BracketRight", 221], "'": ["Quote", 222] },
};
const [SHIFTED, UNSHIFTED] = [[...'~!@#$%^&*()_+{}|:"<>?'], [..."`1234567890-=[]\\;',./"]];
const NO_MODIFIERS = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false };
export const UNKNOWN_KEY: Key = { key: "Unidentified", code: "", keyCode: 0, ...NO_MODIFIERS };
const MODIFIERS = { altKey: /^(alt|option)$/i, ctrlKey: /^(control|ctrl)$/i, metaKey: /^(meta|cmd|command)$/i };

export type Held = typeof NO_MODIFIERS;

/** On a Mac, Command adds to a selection, and Control opens the menu. */
export function heldForClick(name: "Control" | "Shift" | null): Held {
  const adding = navigator.userAgent.includes("Macintosh") ? "metaKey" : "ctrlKey";
  return name ? { ...NO_MODIFIERS, [name === "Shift" ? "shiftKey" : adding]: true } : NO_MODIFIERS;
}

export function parseKey(text: string): Key {
  const held = text.split(/\+(?=.)/s).map((part) => part.trim() || part);
  const last = held.pop() ?? "";
  const key =
    ALIASES[last.toLowerCase()] ?? Object.keys(NAMED).find((name) => name.toLowerCase() === last.toLowerCase()) ?? last;
  const patterns = Object.entries({ ...MODIFIERS, shiftKey: /^shift$/i });
  const isKnown = key in NAMED || ([...key].length === 1 && !/\p{Cc}/u.test(key));
  if (!isKnown || !held.every((name) => patterns.some(([, pattern]) => pattern.test(name)))) {
    throw new TabwrightError("invalid_arguments", phrase("not_a_key", { text }));
  }
  const flags = Object.fromEntries(patterns.map(([flag, pattern]) => [flag, held.some((name) => pattern.test(name))]));
  const typed = flags.shiftKey && !(key in NAMED) ? key.toUpperCase() : key;
  return { key: typed, ...placeOf(key), ...flags } as Key;
}

/** The key that types this character on a US keyboard. */
export function keyOf(character: string): Key {
  const key = { "\n": "Enter", "\t": "Tab" }[character] ?? character;
  return { ...UNKNOWN_KEY, key, ...placeOf(key), shiftKey: /^[A-Z]$/.test(key) || SHIFTED.includes(key) };
}

/** The key that comes up last after this text has replaced a selection. It is never one that submits. */
export function lastKeyOf(text: string): Key {
  const last = [...text.trimEnd().slice(-2)].at(-1);
  return last ? keyOf(last) : parseKey("Backspace");
}

export const shortcut = (letter: string) =>
  parseKey(`${/Mac/.test(navigator.platform) ? "Meta" : "Control"}+${letter}`);

function placeOf(key: string): Pick<Key, "code" | "keyCode"> {
  if (key in NAMED) return { code: key, keyCode: NAMED[key] ?? 0 };
  const plain = UNSHIFTED[SHIFTED.indexOf(key)] ?? key;
  if (/^[a-z]$/i.test(plain)) return { code: `Key${plain.toUpperCase()}`, keyCode: plain.toUpperCase().charCodeAt(0) };
  if (/^\d$/.test(plain)) return { code: `Digit${plain}`, keyCode: plain.charCodeAt(0) };
  const [code = "", keyCode = 0] = PUNCTUATION[plain] ?? [];
  return { code, keyCode };
}

export const typesText = (key: Key) => !(key.key in NAMED) && !key.ctrlKey && !key.metaKey && !key.altKey;

/** What the user copied is private, and belongs to no site. */
export const usesClipboard = (key: Key) =>
  ((key.ctrlKey || key.metaKey) && /^([cvx]|insert)$/i.test(key.key)) ||
  (key.shiftKey && /^(Insert|Delete)$/.test(key.key));

/** Whether it can stand for a click on a control, or delete what is selected. */
export const mayPress = ({ key, altKey }: Key) => altKey || ["Enter", " ", "Delete"].includes(key);
