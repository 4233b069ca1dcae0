import { FileText, Globe, Pencil, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Button, IconButton, t, toast } from "../ui";
import { writeFile } from "../workspace/files";
import { openQuestion } from "./answers";
import { answeredByDraft, cancelEdit, change, draft, frontTab, sendingTab, withholdFrontTab } from "./draft";

export function Attachments() {
  const { tabs, files, images, replaces } = draft.value;
  const front = frontTab.value;
  return (
    <div class="chips">
      {replaces && (
        <Chip remove={cancelEdit}>
          <Pencil /> {t("editing")}
        </Chip>
      )}
      {openQuestion.value && !answeredByDraft.value && (
        <Button name="use-as-answer" onClick={() => change({ answers: openQuestion.value?.id })}>
          {t("useAsAnswer")}
        </Button>
      )}
      {front && !replaces && front.id === sendingTab.value && (
        <Chip remove={() => withholdFrontTab(true)}>
          <Globe />{" "}
          <bdi class="clip current-tab" title={front.url}>
            {front.title || front.url}
          </bdi>
        </Chip>
      )}
      {tabs.map((tab) => (
        <Chip key={tab.id} remove={() => change({ tabs: tabs.filter((one) => one !== tab) })}>
          <Globe /> <bdi class="clip">{tab.title || tab.url}</bdi>
        </Chip>
      ))}
      {files.map((path) => (
        <Chip key={path} remove={() => change({ files: files.filter((one) => one !== path) })}>
          <FileText /> <bdi class="clip">{path}</bdi>
        </Chip>
      ))}
      {images.map((image) => (
        <Chip key={image} remove={() => change({ images: images.filter((one) => one !== image) })}>
          <img class="thumbnail" src={image} alt={t("pastedImage")} />
        </Chip>
      ))}
    </div>
  );
}

/** An image goes with the message, and any other file into the workspace. */
export async function attachFiles(files: File[]): Promise<void> {
  for (const file of files) {
    if (/^image\/(png|jpeg|gif|webp)$/.test(file.type)) {
      const image = `data:${file.type};base64,${new Uint8Array(await file.arrayBuffer()).toBase64()}`;
      change({ images: [...new Set([...draft.value.images, image])] });
    } else {
      const { path, replaced } = await writeFile(`uploads/${file.name}`, file);
      if (replaced) toast(t("replacedOne", { path }));
      change({ files: [...new Set([...draft.value.files, path])] });
    }
  }
}

function Chip({ remove, children }: { remove(): unknown; children: ComponentChildren }) {
  return (
    <span class="chip">
      {children}
      <IconButton icon={X} label={t("remove")} onClick={remove} />
    </span>
  );
}
