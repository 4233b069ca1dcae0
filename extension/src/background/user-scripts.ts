/**
 * What keeps page scripts from running. The user allows them by a switch in Chromium, and by an optional permission in
 * Firefox. Firefox has `execute` only from 153 on, and the package for Mozilla's signing can't ask for the permission.
 */
export type Obstacle = "not_allowed" | "old_browser" | "signed_package";

export async function pageScriptsObstacle(): Promise<Obstacle | undefined> {
  if (BROWSER === "firefox") return obstacleInFirefox();
  try {
    await chrome.userScripts.getScripts({ ids: ["none"] });
    return undefined;
  } catch {
    return "not_allowed";
  }
}

function obstacleInFirefox(): Obstacle | undefined {
  const optional: string[] = chrome.runtime.getManifest().optional_permissions ?? [];
  if (!optional.includes("userScripts")) return "signed_package";
  if (!chrome.userScripts) return "not_allowed";
  return "execute" in chrome.userScripts ? undefined : "old_browser";
}
