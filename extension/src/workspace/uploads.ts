/** The files that routines upload are kept under `uploads/`. */
import { typeAt, writeFile } from "./files";

/** Gives its path, which is never that of another file. */
export function keepUpload(file: File): Promise<string> {
  const name = file.name.replace(/[/\\]|\p{Cc}/gu, "") || "file";
  return navigator.locks.request("uploads", async () => {
    // A folder is numbered, and not the file, whose name the site gets.
    for (let number = 1; ; number++) {
      const path = number > 1 ? `uploads/${number}/${name}` : `uploads/${name}`;
      if (!(await typeAt(path))) return (await writeFile(path, file)).path;
    }
  });
}
