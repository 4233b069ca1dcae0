import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck } from "lucide-preact";
import { errorText } from "./phrase-text";

const SHOWN_MS = { success: 2000, danger: 9000 };
const current = signal<{ text: string; tone: keyof typeof SHOWN_MS } | undefined>(undefined);
let timer: number | undefined;

export function toast(text: string, tone: keyof typeof SHOWN_MS = "success"): void {
  current.value = { text, tone };
  clearTimeout(timer);
  timer = setTimeout(() => {
    current.value = undefined;
  }, SHOWN_MS[tone]);
}

export function toastError(error: unknown): void {
  toast(errorText(error), "danger");
}

export function Toasts() {
  const shown = current.value;
  return (
    <div class="toasts" role="status">
      {shown && (
        <div class={`toast ${shown.tone}`}>
          {shown.tone === "success" ? <CircleCheck /> : <CircleAlert />}
          <span dir="auto">{shown.text}</span>
        </div>
      )}
    </div>
  );
}
