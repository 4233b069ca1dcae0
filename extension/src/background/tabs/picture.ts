/** A picture's scale, and a copy that is small enough for a model. */
import type { Captured } from "../../protocol";

const MAX_SENT_PX = 2000;

export async function withReduced(png: string, cssWidth: number): Promise<Omit<Captured, "note">> {
  const scaleAt = (width: number) => Number((cssWidth / width).toFixed(4));
  const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)], { type: "image/png" }));
  try {
    const whole = { png, scale: scaleAt(image.width) };
    const share = MAX_SENT_PX / Math.max(image.width, image.height);
    if (share >= 1) return { whole, reduced: null };
    const [width = 1, height = 1] = [image.width, image.height].map((side) => Math.max(Math.round(side * share), 1));
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, width, height);
    const bytes = await (await canvas.convertToBlob()).bytes();
    return { whole, reduced: { png: bytes.toBase64(), scale: scaleAt(image.width * share) } };
  } finally {
    image.close();
  }
}
