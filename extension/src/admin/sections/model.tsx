import { Card, t } from "../../ui";
import { ModelForm } from "../../ui/model-form";
import { PageScripts } from "../../ui/page-scripts";
import { addBlock } from "../registry";

addBlock({ section: "settings", order: 10, view: Model });
addBlock({ section: "settings", order: 25, view: PageScripts });

function Model() {
  return (
    <Card title={t("model")} description={t("modelDescription")}>
      <ModelForm />
    </Card>
  );
}
