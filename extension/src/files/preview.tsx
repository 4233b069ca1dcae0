import { useEffect, useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { Preview } from "../protocol";
import { CodeBlock, Loaded, phraseText, SelectField, t, useLoad } from "../ui";
import { identify } from "../workspace/content";
import { withFile } from "../workspace/files";
import "./preview.css";

const MAX_IMAGE_BYTES = 30_000_000;

export function FilePreview({ path }: { path: string }) {
  const [chosen, choose] = useState<{ path: string; sheet: string; sheets: string[] }>();
  const own = chosen?.path === path ? chosen : undefined;
  const preview = useLoad(() => previewOf(path, own?.sheet), [path, own?.sheet]);
  const sheets = own?.sheets ?? preview.value?.sheets ?? [];
  const image = preview.value?.image;
  useEffect(() => () => void (image && URL.revokeObjectURL(image)), [image]);
  return (
    <>
      {sheets.length > 1 && (
        <SelectField
          label={t("previewSheet")}
          value={own?.sheet ?? preview.value?.sheet ?? ""}
          options={Object.fromEntries(sheets.map((name) => [name, name]))}
          onChange={(sheet) => choose({ path, sheet, sheets })}
        />
      )}
      <Loaded from={preview}>
        {(shown) => (image ? <img class="preview" src={image} alt={path} /> : <Content {...shown} path={path} />)}
      </Loaded>
    </>
  );
}

function Content({
  text,
  columns = [],
  rows = [],
  row_count = 0,
  encoding,
  sheet,
  notes = [],
  path,
}: Partial<Preview> & { path: string }) {
  if (!columns.length && text == null) return <p class="hint">{t(sheet ? "previewSheetEmpty" : "noPreview")}</p>;
  return (
    <>
      {columns.length ? <TablePreview columns={columns} rows={rows} path={path} /> : <CodeBlock text={text ?? ""} />}
      {row_count > rows.length && <p class="hint">{t("previewRows", { shown: rows.length, count: row_count })}</p>}
      {encoding && <p class="hint">{t("previewEncoding", { encoding })}</p>}
      {notes.map((note, index) => (
        <p key={index} class="hint">
          {phraseText(note)}
        </p>
      ))}
    </>
  );
}

function TablePreview({ columns, rows, path }: { columns: string[]; rows: string[][]; path: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="table-preview" tabIndex={0} aria-label={path}>
      <table dir="auto">
        <thead>
          <tr>
            {columns.map((name, column) => (
              <th key={column}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>
                  <bdi>{cell}</bdi>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

async function previewOf(path: string, sheet?: string): Promise<Partial<Preview> & { image?: string }> {
  const image = await withFile(path, imageOf);
  return image ? { image } : askHost("files.preview", { path, sheet });
}

/** An SVG is shown as its text: opened in a tab from here, it would be a page of the extension. */
async function imageOf(file: File): Promise<string | undefined> {
  const { mimeType } = await identify(file);
  if (!/^image\/(png|jpeg|gif|webp|avif|bmp)$/.test(mimeType) || file.size > MAX_IMAGE_BYTES) return undefined;
  return URL.createObjectURL(new Blob([await file.arrayBuffer()], { type: mimeType }));
}
