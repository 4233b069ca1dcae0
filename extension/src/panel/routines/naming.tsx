import { render } from "preact";
import { useState } from "preact/hooks";
import { Banner, Button, Dialog, t, useAction } from "../../ui";

type Save = (name: string) => Promise<void>;

/** The dialog stays, with the name and the cause, until `save` works or the user gives up. */
export async function askName(save: Save): Promise<void> {
  const holder = document.body.appendChild(document.createElement("div"));
  const { promise, resolve } = Promise.withResolvers<void>();
  render(<Naming save={save} close={resolve} />, holder);
  await promise;
  holder.querySelector("dialog")?.close();
  render(null, holder);
  holder.remove();
}

function Naming({ save, close }: { save: Save; close(): void }) {
  const [name, setName] = useState("");
  const saving = useAction(save);
  async function submit(event: Event) {
    event.preventDefault();
    const typed = (event.currentTarget as HTMLFormElement).querySelector("input")?.value ?? "";
    if (!saving.busy && (await saving.run(typed.trim()))) close();
  }
  return (
    <Dialog title={t("routineName")} onClose={close}>
      <form class="row nowrap" onSubmit={submit}>
        <input
          class="input"
          dir="auto"
          aria-label={t("routineName")}
          aria-invalid={Boolean(saving.error)}
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
          autofocus
          required
        />
        <Button type="submit" kind="primary" busy={saving.busy}>
          {t("save")}
        </Button>
      </form>
      {saving.error && <Banner tone="danger">{saving.error}</Banner>}
    </Dialog>
  );
}
