/** Exporting a routine to a file, and importing one. Both show it first. */
import { Download, Share2, Upload } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { RoutineOutline } from "../../protocol";
import {
  Banner,
  Button,
  CodeBlock,
  Dialog,
  download,
  Field,
  formatBytes,
  IconButton,
  t,
  toastError,
  useAction,
} from "../../ui";
import { Outline } from "./outline";

const MAX_BYTES = 5_000_000;

interface Offered {
  name: string;
  content: string;
  outline: RoutineOutline;
}

export function ExportRoutine({ name }: { name: string }) {
  const [text, setText] = useState<string>();
  function save() {
    download(`${name}.toml`, new Blob([text ?? ""], { type: "application/toml" }));
    setText(undefined);
  }
  return (
    <>
      <IconButton
        icon={Share2}
        label={t("exportRoutine")}
        onClick={() => askHost("routines.export", { name }).then(setText, toastError)}
      />
      {text !== undefined && (
        <Dialog title={`${name}.toml`} onClose={() => setText(undefined)}>
          <p>{t("exportHint")}</p>
          <CodeBlock text={text} />
          <div class="row end">
            <Button kind="primary" icon={Download} onClick={save}>
              {t("download")}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function ImportRoutine({ onAdded }: { onAdded(name: string): void }) {
  const picker = useRef<HTMLInputElement>(null);
  const [offered, setOffered] = useState<Offered>();
  const reading = useAction(async (file: File) => {
    if (file.size > MAX_BYTES) throw new Error(t("importTooLarge", { size: formatBytes(MAX_BYTES) }));
    const content = (await file.bytes()).toBase64();
    const outline = await askHost("routines.preview", { file_name: file.name, content });
    // A browser numbers a second download of the same name.
    setOffered({ name: file.name.replace(/ ?(\(\d+\))?\.\w+$/, ""), content, outline });
  });
  async function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    const [file] = input.files ?? [];
    if (file) await reading.run(file);
    input.value = "";
  }
  function finish(name: string) {
    setOffered(undefined);
    onAdded(name);
  }
  return (
    <>
      <div class="row routine-import">
        <Button kind="quiet" icon={Upload} busy={reading.busy} onClick={() => picker.current?.click()}>
          {t("importRoutine")}
        </Button>
        <input ref={picker} name="routine-file" type="file" accept=".toml" hidden onChange={onPick} />
      </div>
      {reading.error && <Banner tone="danger">{reading.error}</Banner>}
      {offered && (
        <Dialog title={t("importRoutine")} onClose={() => setOffered(undefined)}>
          <Preview offered={offered} onAdded={finish} />
        </Dialog>
      )}
    </>
  );
}

function Preview({ offered: { name, content, outline }, onAdded }: { offered: Offered; onAdded(name: string): void }) {
  const adding = useAction(async (chosen: string) => {
    await askHost("routines.import", { name: chosen, content });
    onAdded(chosen);
  });
  function submit(event: Event) {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement).get("routine-name");
    if (!adding.busy) void adding.run(String(typed).trim());
  }
  return (
    <form class="routine-preview" onSubmit={submit}>
      <Banner tone="warning">{t("importHint")}</Banner>
      {outline.routine.goal && <p dir="auto">{outline.routine.goal}</p>}
      <Outline outline={outline} />
      <Field name="routine-name" label={t("routineName")} error={adding.error}>
        {(attributes) => <input {...attributes} class="input" dir="auto" defaultValue={name} required />}
      </Field>
      <div class="row end">
        <Button type="submit" kind="primary" busy={adding.busy}>
          {t("add")}
        </Button>
      </div>
    </form>
  );
}
