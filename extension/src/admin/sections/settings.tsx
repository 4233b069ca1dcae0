import { SlidersHorizontal } from "lucide-preact";
import { askHost } from "../../bridge/client";
import { Card, confirmAction, LANGUAGES, NumberSetting, SelectField, TextSetting, t } from "../../ui";
import { language, theme } from "../../ui/preferences";
import { addBlock, addSection } from "../registry";

addSection({
  id: "settings",
  group: "agent",
  title: "settings",
  description: "settingsDescription",
  icon: SlidersHorizontal,
  order: 0,
});
addBlock({ section: "settings", order: 30, view: Behaviour });
addBlock({ section: "settings", order: 90, view: Appearance });

function Behaviour() {
  return (
    <Card title={t("behaviour")}>
      <TextSetting
        path="agent.instructions"
        rows={4}
        label={t("instructions")}
        hint={t("instructionsHint")}
        placeholder={t("instructionsExample")}
      />
      <div class="columns">
        <NumberSetting path="agent.max_steps" label={t("stepLimit")} hint={t("stepLimitHint")} />
        <NumberSetting
          path="agent.budget_tokens"
          label={t("budget")}
          hint={t("budgetHint")}
          placeholder={t("noLimit")}
        />
        <NumberSetting
          path="history.keep_days"
          confirm={mayDeleteOldChats}
          label={t("retention")}
          hint={t("retentionHint")}
          placeholder={t("forever")}
        />
      </div>
    </Card>
  );
}

async function mayDeleteOldChats(days: string): Promise<boolean> {
  const count = await askHost("settings.expiring", { days });
  return count === 0 || confirmAction(t("deleteOldChats", { count }));
}

function Appearance() {
  return (
    <Card title={t("appearance")}>
      <div class="columns">
        <SelectField
          name="language"
          label={t("language")}
          hint={t("languageHint")}
          options={{ "": t("asBrowser"), ...LANGUAGES }}
          value={language.value}
          onChange={(value) => (language.value = value)}
        />
        <SelectField
          name="theme"
          label={t("theme")}
          options={{ "": t("asBrowser"), light: t("themeLight"), dark: t("themeDark") }}
          value={theme.value}
          onChange={(value) => (theme.value = value)}
        />
      </div>
    </Card>
  );
}
