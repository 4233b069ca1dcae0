/** Some lines of a text of any size, read as a stream. */
export interface Wanted {
  /** From 1. */
  offset: number;
  limit: number;
  /** Characters of the first line to skip. */
  column: number;
  max_length: number;
}

export interface Lines {
  /** Without the line break after its last line, unless the file ends there. */
  content: string;
  total_lines: number;
  end_line: number;
  /** Set if the last line alone is too long, and was cut. */
  next_column: number | null;
}

export async function readLines(pieces: AsyncIterable<string>, wanted: Wanted): Promise<Lines> {
  // A character may take two code units, and a few more show whether there is a rest.
  const room = 2 * wanted.max_length + 4;
  let [breaks, isOpen, skip, kept] = [0, false, wanted.column, ""];
  for await (const piece of pieces) {
    for (let start = 0, end = 0; start < piece.length; start = end) {
      end = piece.indexOf("\n", start) + 1 || piece.length;
      isOpen = piece[end - 1] !== "\n";
      const index = breaks + 1 - wanted.offset;
      if (index >= 0 && index < wanted.limit && kept.length < room) {
        for (; index === 0 && skip > 0 && start < end - Number(!isOpen); skip--) {
          start += (piece.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
        }
        kept += piece.slice(start, end);
      }
      if (!isOpen) breaks++;
    }
  }
  return fit(kept, breaks + Number(isOpen), wanted);
}

function fit(kept: string, total_lines: number, { offset, column, max_length }: Wanted): Lines {
  const head = Array.from(kept.slice(0, 2 * max_length + 2)).slice(0, max_length + 1);
  let text = kept;
  if (head.length > max_length) {
    const lastBreak = head.lastIndexOf("\n");
    if (lastBreak < 0) {
      return { content: head.slice(0, -1).join(""), total_lines, end_line: offset, next_column: column + max_length };
    }
    text = head.slice(0, lastBreak + 1).join("");
  }
  const lines = text.replace(/\n$/, "");
  const end_line = Math.min(offset + lines.split("\n").length - 1, total_lines);
  return { content: end_line < total_lines ? lines : text, total_lines, end_line, next_column: null };
}
