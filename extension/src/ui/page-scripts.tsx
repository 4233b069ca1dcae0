/** Guides the user to the one switch or permission that page scripts need. */
import { useEffect } from "preact/hooks";
import { canRunPageScripts } from "../background/user-scripts";
import { Button } from "./button";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { Banner } from "./surfaces";

export function PageScripts() {
  const allowed = useLoad(canRunPageScripts);
  useEffect(() => {
    addEventListener("focus", allowed.reload);
    return () => removeEventListener("focus", allowed.reload);
  }, []);
  const allow = () =>
    BROWSER === "firefox"
      ? chrome.permissions.request({ permissions: ["userScripts"] }).then(allowed.reload)
      : chrome.tabs.create({ url: `chrome://extensions/?id=${chrome.runtime.id}` });
  if (allowed.value !== false) return null;
  return (
    <Banner tone="warning">
      <p>{t(`pageScripts_${BROWSER}`)}</p>
      <div class="row">
        <Button name="allow-scripts" onClick={allow}>
          {t(BROWSER === "firefox" ? "allow" : "open")}
        </Button>
      </div>
    </Banner>
  );
}
