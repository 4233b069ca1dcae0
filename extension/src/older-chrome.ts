/**
 * What the oldest Chrome in the manifest lacks. The build puts this first in each of Chrome's scripts, except those that
 * run in a page's own world, whose built-ins are not ours to change.
 */
import { fromBase64, toBase64 } from "./bridge/base64";

Uint8Array.fromBase64 ??= fromBase64;

Uint8Array.prototype.toBase64 ??= function (this: Uint8Array) {
  return toBase64(this);
};

Blob.prototype.bytes ??= async function (this: Blob) {
  return new Uint8Array(await this.arrayBuffer());
};
