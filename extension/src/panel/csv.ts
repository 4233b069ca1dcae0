const NUMBER = /^[+-]?\d[\d,. ]*%?$/;
const FORMULA = /^[\s\p{Cc}]*[=+\-@＝＋－＠]/u;

/** For a spreadsheet, which would run a cell that begins like a formula, and needs the mark to read UTF-8. */
export function asCsv(rows: string[][]): string {
  const cell = (text: string) =>
    `"${FORMULA.test(text) && !NUMBER.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  return `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
}
