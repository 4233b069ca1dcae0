/** What stands between the user and a working Tabwright, and what to do about it. */

import { hostStatus } from "../bridge/client";
import type { Phrase } from "../protocol";
import { Button } from "./button";
import { t } from "./i18n";
import { phraseText } from "./phrase-text";
import { reloadSettings, settingsView } from "./settings";
import { Banner, CodeBlock } from "./surfaces";

const COMMANDS = { missing: "tabwright install", lost: "tabwright doctor", mismatch: "tabwright install" };

export function Trouble() {
  const status = hostStatus.value;
  const problem = settingsView.value?.problem;
  if (status.state === "connecting") return null;
  if (status.state === "connected") return problem ? <BrokenConfig problem={problem} /> : null;
  const key = status.state === "mismatch" ? `old_${status.outdated}` : status.state;
  return (
    <Banner tone="warning">
      <strong>{t(`host_${key}`)}</strong>
      <p>{t(`host_${key}_fix`)}</p>
      <CodeBlock text={COMMANDS[status.state]} />
      {"detail" in status && status.detail && <p class="hint">{t("hostDetail", { detail: status.detail })}</p>}
    </Banner>
  );
}

function BrokenConfig({ problem }: { problem: Phrase }) {
  return (
    <Banner tone="danger">
      <strong>{t("configBroken")}</strong>
      <p>{phraseText(problem)}</p>
      <div class="row">
        <Button onClick={reloadSettings}>{t("configReadAgain")}</Button>
      </div>
    </Banner>
  );
}
