import { Card, t } from "../../ui";
import { ModelForm } from "../../ui/model-form";
import { PageScripts } from "../../ui/page-scripts";
import { TableSetting } from "../../ui/setting-fields";
import { settings } from "../../ui/settings";
import { addBlock } from "../registry";

addBlock({ section: "settings", order: 10, view: Model });
addBlock({ section: "settings", order: 25, view: PageScripts });

function Model() {
  return (
    <Card title={t("model")} description={t("modelDescription")}>
      <ModelForm />
      {settings.value?.model.provider !== "local" && (
        <TableSetting
          key={settings.value?.model.provider}
          path="model.headers"
          label={t("extraHeaders")}
          hint={t("extraHeadersHint")}
          placeholder={settings.value?.model.provider === "anthropic" ? "anthropic-workspace-id: wrkspc_…" : undefined}
        />
      )}
    </Card>
  );
}
