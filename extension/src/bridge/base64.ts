/** Base64 for Chrome before 140, which lacks it on Uint8Array. Later browsers use their own, which is much faster. */
const STEP = 0x8000;
const native: typeof Uint8Array.fromBase64 | undefined = Uint8Array.fromBase64;

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  if (native) return native(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

export function toBase64(bytes: Uint8Array): string {
  let characters = "";
  for (let start = 0; start < bytes.length; start += STEP) {
    characters += String.fromCharCode(...bytes.subarray(start, start + STEP));
  }
  return btoa(characters);
}
