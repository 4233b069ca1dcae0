import { X } from "lucide-preact";
import { type ComponentChildren, render } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { Button, IconButton } from "./button";
import { t } from "./i18n";
import { CodeBlock } from "./surfaces";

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
export async function confirmAction(question: string, action = t("delete"), detail?: string): Promise<boolean> {
  const answer = await showDialog<true>(question, (finish) => (
    <>
      {detail && <CodeBlock text={detail} />}
      <div class="row end">
        <Button onClick={() => finish()}>{t("cancel")}</Button>
        <Button kind="danger" onClick={() => finish(true)}>
          {action}
        </Button>
      </div>
    </>
  ));
  return answer ?? false;
}

export function askText(label: string, initial: string): Promise<string | undefined> {
  return showDialog<string>(label, (finish) => {
    function submit(event: Event) {
      event.preventDefault();
      finish((event.currentTarget as HTMLFormElement).querySelector("input")?.value.trim());
    }
    return (
      <form class="row nowrap" onSubmit={submit}>
        <input class="input" dir="auto" aria-label={label} defaultValue={initial} autofocus required />
        <Button type="submit" kind="primary">
          {t("save")}
        </Button>
      </form>
    );
  });
}

async function showDialog<T>(title: string, body: (finish: (answer?: T) => void) => ComponentChildren) {
  const holder = document.body.appendChild(document.createElement("div"));
  const { promise, resolve } = Promise.withResolvers<T | undefined>();
  render(
    <Dialog title={title} onClose={() => resolve(undefined)}>
      {body(resolve)}
    </Dialog>,
    holder,
  );
  const answer = await promise;
  holder.querySelector("dialog")?.close();
  render(null, holder);
  holder.remove();
  return answer;
}
