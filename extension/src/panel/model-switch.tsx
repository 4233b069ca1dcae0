/** The model's name under the message box, and the dialog that changes it. */
import { signal } from "@preact/signals";
import { ChevronDown } from "lucide-preact";
import { Dialog, settings, t } from "../ui";
import { ModelForm } from "../ui/model-form";

/** With "key", the key's field gets the focus. */
export const modelDialog = signal<"open" | "key" | undefined>(undefined);

export function ModelSwitch() {
  const model = settings.value?.model;
  return (
    <>
      <button type="button" class="pill model-switch" title={t("model")} onClick={() => (modelDialog.value = "open")}>
        <bdi class="clip">
          {model?.name?.split("/").at(-1) ?? t(`provider_${model?.provider.replace("-", "_") ?? "local"}`)}
        </bdi>{" "}
        <ChevronDown />
      </button>
      {modelDialog.value && (
        <Dialog title={t("model")} onClose={() => (modelDialog.value = undefined)}>
          <ModelForm focusesKey={modelDialog.value === "key"} />
        </Dialog>
      )}
    </>
  );
}
