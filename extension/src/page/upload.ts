/** The ways in which a page takes a file. */

import { TabwrightError } from "../bridge/errors";
import { phrase } from "../bridge/phrases";
import { watch } from "./activity";
import { roleOf } from "./controls";
import { elementAt, roots, shadowOf } from "./dom";
import { announce } from "./fields/insert";
import { elementOf } from "./held";
import { describe } from "./locate";
import { highlight, reach } from "./reach";
import { askWorld } from "./world/channel";
import type { Upload } from "./world/uploads";

export const uploadApi = {
  /** False if it is no file input, and neither labels nor holds exactly one. */
  putInFileInput(handle: number, { name, type, base64 }: Upload): boolean {
    const element = elementOf(handle);
    const shadow = shadowOf(element);
    const held = [element, ...(shadow ? roots(shadow) : [])].flatMap((root) => [
      ...root.querySelectorAll("[type=file]"),
    ]);
    if (held.length > 1) {
      throw new TabwrightError(
        "ambiguous",
        phrase("several_file_inputs", { element: describe(element), count: held.length }),
      );
    }
    const input = [element, element.closest("label")?.control, ...held].find((one) => one?.matches("input[type=file]"));
    if (!(input instanceof HTMLInputElement)) return false;
    if (input.disabled) throw new TabwrightError("disabled", phrase("element_disabled", { element: describe(input) }));
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.fromBase64(base64)], name, { type }));
    watch(input);
    highlight(element);
    input.files = transfer.files;
    announce(input, "input", "change");
    return true;
  },

  /** `submits` is for a button that a click must not be tried on. */
  uploadTarget(handle: number) {
    const element = elementOf(handle);
    const { type, form } = element as HTMLButtonElement;
    const submits = Boolean(form) && type === "submit" && element.hasAttribute("type");
    return {
      name: describe(element),
      isControl: roleOf(element) !== undefined && roleOf(element) !== "textbox",
      submits,
    };
  },

  offerFile: (upload: Upload) => askWorld("offerFile", window, upload),

  withdrawOffer: (isFinal: boolean) => askWorld("withdrawOffer", window, isFinal) === true,

  dropFile(handle: number, upload: Upload): boolean {
    const element = elementOf(handle);
    const point = reach(element);
    watch(element);
    highlight(element);
    return askWorld("dropFile", elementAt(point.x, point.y) ?? element, upload, point) === true;
  },
};
