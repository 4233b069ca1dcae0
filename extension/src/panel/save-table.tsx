/** The buttons under a table in an answer. */
import { Download } from "lucide-preact";
import { askHost } from "../bridge/client";
import type { LinkedCell } from "../protocol";
import { Button, download, t, toastError } from "../ui";

const FORMATS = { csv: "text/csv", xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" };

export function SaveTable({ table }: { table: HTMLTableElement }) {
  async function save(ending: string, type: string) {
    const name = `table.${ending}`;
    const file = await askHost("tables.file", { name, rows: rowsOf(table) });
    download(name, new Blob([Uint8Array.fromBase64(file)], { type }));
  }
  return (
    <div class="row">
      {Object.entries(FORMATS).map(([ending, type]) => (
        <Button key={ending} kind="quiet" icon={Download} onClick={() => save(ending, type).catch(toastError)}>
          {ending.toUpperCase()}
        </Button>
      ))}
    </div>
  );
}

/** A file can't strike text out, so such text, as an old price, gets a column beside its own. */
function rowsOf(table: HTMLTableElement): LinkedCell[][] {
  const hasStruck = new Set([...table.querySelectorAll("td del")].map((del) => del.closest("td")?.cellIndex));
  return [...table.rows].map(({ cells }, place) =>
    [...cells].flatMap((cell) => {
      if (!hasStruck.has(cell.cellIndex)) return { text: cell.innerText, links: linksIn(cell) };
      const struck = [...cell.querySelectorAll("del")].map((del) => del.innerText).join(" ");
      const beside = place ? struck : t("struckColumn", { name: cell.innerText }).replace(/[\u2068\u2069]/g, "");
      return [
        { text: place ? withoutStruck(cell) : cell.innerText, links: linksIn(cell) },
        { text: beside, links: [] },
      ];
    }),
  );
}

function withoutStruck(cell: HTMLElement): string {
  const copy = cell.cloneNode(true) as HTMLElement;
  for (const del of copy.querySelectorAll("del")) del.remove();
  for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\n");
  return copy.textContent.trim();
}

function linksIn(cell: HTMLElement): string[] {
  const addresses = [...cell.querySelectorAll("a")].map((link) => link.getAttribute("href") ?? "");
  return [...new Set(addresses.filter((address) => /^(https?|mailto):/i.test(address)))];
}
