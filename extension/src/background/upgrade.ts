/** A browser goes on running an unpacked extension's old code after the host has replaced its files. */
const KEY = "fingerprint";

/** Session storage outlasts the background's sleep, and not a reload. */
export const loadedFingerprint: Promise<string> = chrome.storage.session.get(KEY).then(async (kept) => {
  const loaded = (kept[KEY] as string | undefined) || (await fingerprintOnDisk());
  await chrome.storage.session.set({ [KEY]: loaded });
  return loaded;
});

export async function reloadIfReplaced(): Promise<void> {
  const [loaded, onDisk] = [await loadedFingerprint, await fingerprintOnDisk()];
  if (loaded && onDisk && loaded !== onDisk) chrome.runtime.reload();
}

/** Empty while the folder is being replaced. */
function fingerprintOnDisk(): Promise<string> {
  return fetch(chrome.runtime.getURL("fingerprint.txt"), { cache: "no-store" })
    .then((response) => response.text())
    .catch(() => "");
}
