/** Lists, adds, edits and deletes texts that are kept under a name. */
import { type LucideIcon, Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { HostCalls, SavedText } from "../protocol";
import {
  Banner,
  Button,
  Card,
  confirmAction,
  Dialog,
  Empty,
  Field,
  IconButton,
  Loaded,
  t,
  toastError,
  useAction,
} from "../ui";
import { useLiveLoad } from "./live";

type Kind = HostCalls["texts.list"]["call"]["kind"];

export function SavedTexts({ kind, icon }: { kind: Kind; icon: LucideIcon }) {
  const listed = useLiveLoad((abort) => askHost("texts.list", { kind }, abort), [kind]);
  const [edited, setEdited] = useState<SavedText>();
  async function remove(name: string) {
    if (await confirmAction(t("deleteNamed", { name })))
      await askHost("texts.delete", { kind, name }).then(listed.reload, toastError);
  }
  function finishEditing() {
    setEdited(undefined);
    listed.reload();
  }
  const row = (entry: SavedText) => (
    <li key={entry.name}>
      <strong dir="auto">{entry.name}</strong>
      <span dir="auto">{entry.value}</span>
      <IconButton
        name="edit-text"
        icon={Pencil}
        label={t("editNamed", { name: entry.name })}
        onClick={() => setEdited(entry)}
      />
      <IconButton
        name="delete-text"
        icon={Trash2}
        label={t("deleteThisNamed", { name: entry.name })}
        onClick={() => remove(entry.name)}
      />
    </li>
  );
  return (
    <>
      <Card title={t(`texts_${kind}_add`)}>
        <TextForm kind={kind} onSaved={listed.reload} />
      </Card>
      <Loaded from={listed}>
        {(entries) =>
          entries.length ? (
            <ul class="card saved-texts">{entries.map(row)}</ul>
          ) : (
            <Empty icon={icon} title={t(`texts_${kind}_none`)} />
          )
        }
      </Loaded>
      {edited && (
        <Dialog title={t("editNamed", { name: edited.name })} onClose={() => setEdited(undefined)}>
          <TextForm kind={kind} edited={edited} onSaved={finishEditing} />
        </Dialog>
      )}
    </>
  );
}

function TextForm({ kind, edited, onSaved }: { kind: Kind; edited?: SavedText; onSaved(): void }) {
  const saving = useAction(async (form: HTMLFormElement) => {
    const [name = "", value = ""] = [...new FormData(form).values()].map(String);
    await askHost("texts.put", { kind, name, value, replaces: edited?.name });
    form.reset();
    onSaved();
  });
  function submit(event: Event) {
    event.preventDefault();
    if (!saving.busy) void saving.run(event.currentTarget as HTMLFormElement);
  }
  const shared = { class: "input", dir: "auto" as const, autocomplete: "off", required: true };
  return (
    <form class="saved-text-form" onSubmit={submit}>
      <Field name="text-name" label={t(`texts_${kind}_name`)}>
        {(attributes) => (
          <input {...attributes} {...shared} placeholder={t(`texts_${kind}_example`)} defaultValue={edited?.name} />
        )}
      </Field>
      <Field name="text-value" label={t(`texts_${kind}_value`)}>
        {(attributes) => (
          <textarea {...attributes} {...shared} rows={kind === "details" ? 2 : 5} defaultValue={edited?.value} />
        )}
      </Field>
      {saving.error && <Banner tone="danger">{saving.error}</Banner>}
      <div class="row">
        <Button name="save-text" type="submit" kind="primary" busy={saving.busy}>
          {t(edited ? "save" : "add")}
        </Button>
      </div>
    </form>
  );
}
