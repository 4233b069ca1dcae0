import { useEffect } from "preact/hooks";
import { CodeBlock, Loaded, t, useLoad } from "../ui";
import { identify } from "../workspace/content";
import { withFile } from "../workspace/files";

const MAX_TEXT_BYTES = 100_000;
const MAX_IMAGE_BYTES = 30_000_000;

export function FilePreview({ path }: { path: string }) {
  const preview = useLoad(() => withFile(path, previewOf), [path]);
  const image = preview.value?.image;
  useEffect(() => () => void (image && URL.revokeObjectURL(image)), [image]);
  return (
    <Loaded from={preview}>
      {({ text }) =>
        image ? (
          <img class="preview" src={image} alt={path} />
        ) : text === undefined ? (
          <p class="hint">{t("noPreview")}</p>
        ) : (
          <CodeBlock text={text} />
        )
      }
    </Loaded>
  );
}

async function previewOf(file: File): Promise<{ image?: string; text?: string }> {
  const { isText, mimeType, encoding } = await identify(file);
  // An SVG is shown as its text: opened in a tab from here, it would be a page of the extension.
  if (/^image\/(png|jpeg|gif|webp|avif|bmp)$/.test(mimeType) && file.size <= MAX_IMAGE_BYTES) {
    return { image: URL.createObjectURL(new Blob([await file.arrayBuffer()], { type: mimeType })) };
  }
  if (!isText) return {};
  const start = new TextDecoder(encoding).decode(await file.slice(0, MAX_TEXT_BYTES).arrayBuffer(), { stream: true });
  return { text: file.size > MAX_TEXT_BYTES ? `${start}…` : start };
}
