/** Whether the user has allowed page scripts: by a switch in Chromium, and by an optional permission in Firefox. */
export async function canRunPageScripts(): Promise<boolean> {
  if (!chrome.userScripts) return false;
  if (BROWSER === "firefox") return true;
  try {
    await chrome.userScripts.getScripts({ ids: ["none"] });
    return true;
  } catch {
    return false;
  }
}
