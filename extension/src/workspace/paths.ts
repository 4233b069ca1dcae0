import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import type { Phrase } from "../protocol";

// A path must fit on the disk of the mirror too.
const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 800;
const MAX_DEPTH = 64;
const ROOT = /^[/\\]+workspace(?=[/\\]|$)/;

const byteLength = (text: string) => new TextEncoder().encode(text).length;

/**
 * The one spelling of a path: names joined by single slashes. The root is the empty string, and also `/workspace`, as
 * commands call it. Without the first slash, `workspace` is a folder like any other.
 */
export function normalise(path: string): string {
  const refuse = (why: Phrase) =>
    new TabwrightError("invalid_arguments", phrase("path_refused", { path: JSON.stringify(path.slice(0, 100)), why }));
  if (byteLength(path) > MAX_PATH_BYTES) throw refuse(phrase("path_too_long", { limit: MAX_PATH_BYTES }));
  if (/\p{Cc}|\p{Cs}/u.test(path)) throw refuse(phrase("path_has_control_character"));
  const names: string[] = [];
  for (const name of path.replace(ROOT, "").split(/[/\\]/)) {
    if (name === "..") {
      if (names.pop() === undefined) throw refuse(phrase("path_leaves_workspace"));
    } else if (byteLength(name) > MAX_NAME_BYTES) throw refuse(phrase("path_name_too_long", { limit: MAX_NAME_BYTES }));
    else if (name && name !== ".") names.push(name);
  }
  if (names.length > MAX_DEPTH) throw refuse(phrase("path_too_deep", { limit: MAX_DEPTH }));
  return names.join("/");
}

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const isWithin = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`);

/** `a`, `a/b` and `a/b/c` for `a/b/c`. */
export function lineage(path: string): string[] {
  return path ? [...lineage(parentOf(path)), path] : [];
}
