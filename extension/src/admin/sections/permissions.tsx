import { ShieldCheck } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import {
  Badge,
  Button,
  Card,
  formatTime,
  ListSetting,
  Loaded,
  onSingleClick,
  SelectSetting,
  settings,
  t,
  toastError,
} from "../../ui";
import { grantInWords } from "../../ui/grants";
import { useLiveLoad } from "../live";
import { addSection } from "../registry";

const PAGE = 50;
const TONES = { allowed: undefined, approved: "success", denied: "danger" } as const;

addSection({
  id: "permissions",
  group: "agent",
  title: "permissions",
  description: "permissionsDescription",
  icon: ShieldCheck,
  order: 20,
  view: Permissions,
});

function Permissions() {
  const modes = { read: t("mode_read"), ask: t("mode_ask"), auto: t("mode_auto") };
  return (
    <>
      <Card title={t("rules")}>
        <SelectSetting
          path="permissions.mode"
          label={t("defaultMode")}
          hint={t(`mode_${settings.value?.permissions.mode}_hint`)}
          options={modes}
        />
        <div class="columns">
          <ListSetting
            path="permissions.allow_sites"
            label={t("allowSites")}
            hint={t("allowSitesHint")}
            placeholder="*.example.org"
          />
          <ListSetting
            path="permissions.block_sites"
            label={t("blockSites")}
            hint={t("blockSitesHint")}
            placeholder="bank.example"
          />
        </div>
      </Card>
      <Grants />
      <Activity />
    </>
  );
}

function Grants() {
  const grants = useLiveLoad((abort) => askHost("permissions.grants", {}, abort));
  return (
    <Card title={t("grants")}>
      <Loaded from={grants}>
        {(all) => (
          <>
            {!all.length && <p class="hint">{t("noGrants")}</p>}
            {all.map(({ id, grant, conversation, title }) => (
              <div key={id} class="row nowrap grant">
                <div class="grow">
                  {grantInWords(grant)}
                  <p class="hint">{conversation ? t("grantedIn", { title: title ?? "…" }) : t("choice_always")}</p>
                </div>
                <Button
                  name="revoke"
                  onClick={onSingleClick(() => askHost("permissions.revoke", { id }).then(grants.reload, toastError))}
                >
                  {t("revoke")}
                </Button>
              </div>
            ))}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Activity() {
  const [limit, setLimit] = useState(PAGE);
  const activity = useLiveLoad((abort) => askHost("permissions.activity", { limit }, abort), [limit]);
  return (
    <Card title={t("activity")} description={t("activityDescription")}>
      <Loaded from={activity}>
        {(all) => (
          <>
            {!all.length && <p class="hint">{t("noGrants")}</p>}
            <ul class="list activity">
              {all.map(({ id, time, tool, site, outcome, title }) => (
                <li key={id} class="row" title={title ?? undefined}>
                  <code>{tool}</code>
                  <span class="grow clip">
                    <bdi>{site}</bdi>
                  </span>
                  <Badge tone={TONES[outcome]}>{t(`outcome_${outcome}`)}</Badge>
                  <span class="hint">{formatTime(time)}</span>
                </li>
              ))}
            </ul>
            {all.length === limit && (
              <Button name="show-earlier" onClick={() => setLimit(limit + PAGE)}>
                {t("showEarlier")}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
