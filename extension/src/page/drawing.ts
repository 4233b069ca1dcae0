/** An action may change only a drawing, as when a wire is dragged between two nodes. No read shows that. */
import { phrase } from "../bridge/phrases";
import type { Phrase } from "../protocol";
import { ancestry } from "./dom";

const SHAPE = "path, line, polyline, polygon, rect, circle, ellipse, image, use";
const GEOMETRY = ["d", "points", "transform", "x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "width", "height"];
const SMALLEST_PX = 100; // an icon is no drawing
const MAX_DRAWINGS = 4;
const MAX_PARTS = 20_000;
const SAMPLE_PX = 128;

interface Looks {
  shapes: number;
  geometry: string;
}

let noted = new Map<Element, Looks>();

/** Those that the action is aimed at. A key or a point of the viewport may reach any. */
export function noteDrawings(target: Element | undefined): void {
  const isDrawing = (element: Element) =>
    element.matches("svg, canvas") && Math.min(element.clientWidth, element.clientHeight) >= SMALLEST_PX;
  const around = [...ancestry(target ?? null)].filter(isDrawing);
  const found = around.length ? around : [...(target?.querySelectorAll("svg, canvas") ?? [])].filter(isDrawing);
  noted = new Map(found.slice(0, MAX_DRAWINGS).map((drawing) => [drawing, looksOf(drawing)]));
}

export function changeOfDrawings(): Phrase | null {
  for (const [drawing, before] of noted) {
    const now = drawing.isConnected ? looksOf(drawing) : before;
    if (now.shapes !== before.shapes)
      return phrase("drawing_shapes_changed", { before: before.shapes, now: now.shapes });
    if (now.geometry !== before.geometry) return phrase("drawing_changed");
  }
  return null;
}

function looksOf(drawing: Element): Looks {
  if (drawing instanceof HTMLCanvasElement) return { shapes: 0, geometry: pixelsOf(drawing) };
  const parts = [...drawing.querySelectorAll(`g, ${SHAPE}`)].slice(0, MAX_PARTS);
  const places = parts.map((part) => GEOMETRY.map((name) => part.getAttribute(name)).join());
  // A page may raise what was touched above the rest, which is no change.
  return { shapes: parts.filter((part) => part.localName !== "g").length, geometry: places.sort().join() };
}

function pixelsOf(canvas: HTMLCanvasElement): string {
  try {
    const sample = new OffscreenCanvas(SAMPLE_PX, SAMPLE_PX).getContext("2d") as OffscreenCanvasRenderingContext2D;
    sample.imageSmoothingQuality = "high";
    sample.drawImage(canvas, 0, 0, SAMPLE_PX, SAMPLE_PX);
    return sample.getImageData(0, 0, SAMPLE_PX, SAMPLE_PX).data.join();
  } catch {
    return ""; // it holds another site's picture
  }
}
