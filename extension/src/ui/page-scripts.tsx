/** Guides the user to the one switch or permission that page scripts need. */
import { useEffect } from "preact/hooks";
import { pageScriptsObstacle } from "../background/user-scripts";
import { Button } from "./button";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { Banner } from "./surfaces";

export function PageScripts() {
  const obstacle = useLoad(pageScriptsObstacle);
  useEffect(() => {
    addEventListener("focus", obstacle.reload);
    return () => removeEventListener("focus", obstacle.reload);
  }, []);
  const allow = () =>
    BROWSER === "firefox"
      ? chrome.permissions.request({ permissions: ["userScripts"] }).then(obstacle.reload)
      : chrome.tabs.create({ url: `chrome://extensions/?id=${chrome.runtime.id}` });
  if (!obstacle.value) return null;
  if (obstacle.value !== "not_allowed") return <Banner>{t(`pageScripts_${obstacle.value}`)}</Banner>;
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
