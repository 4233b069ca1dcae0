import { X } from "lucide-preact";
import { type ComponentChildren, render } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { Button, IconButton } from "./button";
import { t } from "./i18n";

/** A modal dialog, open for as long as it is rendered. */
export function Dialog(props: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="dialog" aria-labelledby={id} onClose={props.onClose}>
      <div class="card-head">
        <h2 id={id} dir="auto">
          {props.title}
        </h2>
        <IconButton icon={X} label={t("close")} onClick={() => dialog.current?.close()} />
      </div>
      {props.children}
    </dialog>
  );
}

/** Asks before something that can't be undone. `action` is the label of the button that does it. */
export async function confirmAction(question: string, action = t("delete")): Promise<boolean> {
  const holder = document.body.appendChild(document.createElement("div"));
  const { promise, resolve } = Promise.withResolvers<boolean>();
  render(
    <Dialog title={question} onClose={() => resolve(false)}>
      <div class="row end">
        <Button onClick={() => resolve(false)}>{t("cancel")}</Button>
        <Button kind="danger" onClick={() => resolve(true)}>
          {action}
        </Button>
      </div>
    </Dialog>,
    holder,
  );
  const confirmed = await promise;
  holder.querySelector("dialog")?.close();
  render(null, holder);
  holder.remove();
  return confirmed;
}
