/** What the user can do where a small model can't. */
import { CircleDot, Eye } from "lucide-preact";
import { Button, t } from "../ui";
import { record } from "./routines/record";

export function OtherWays({ text, isWatch = false }: { text: string; isWatch?: boolean }) {
  return (
    <div class="other-ways">
      <p class="hint">{text}</p>
      <div class="row">
        <Button icon={isWatch ? Eye : CircleDot} onClick={() => record({ is_watch: isWatch })}>
          {t(isWatch ? "watchValue" : "recordJob")}
        </Button>
        {!isWatch && <Button onClick={() => chrome.runtime.openOptionsPage()}>{t("largerModel")}</Button>}
      </div>
    </div>
  );
}
