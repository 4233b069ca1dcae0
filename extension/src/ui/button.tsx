import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ButtonHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { t } from "./i18n";
import { toastError } from "./toast";

const COPIED_MS = 1500;

type Native = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon" | "label">;

interface ButtonProps extends Native {
  kind?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
  /** It does nothing now, as when it is busy. Unlike a disabled one, it keeps the focus. */
  idle?: boolean;
}

export function Button({ kind = "plain", icon: Icon, busy, idle, onClick, children, ...rest }: ButtonProps) {
  const isInert = busy || idle;
  return (
    <button
      type="button"
      class={`button ${kind}`}
      aria-disabled={isInert || undefined}
      onClick={isInert ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, label, ...rest }: Native & { icon: LucideIcon; label: string }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  const label = t(copied ? "copied" : "copy");
  return <IconButton icon={copied ? Check : Copy} label={label} onClick={() => copy().catch(toastError)} />;
}

/** For a button that removes its own row: the next row's slides under the second half of a double click. */
export function onSingleClick(action: () => unknown): (event: MouseEvent) => void {
  return (event) => void (event.detail < 2 && action());
}

export function Spinner() {
  return <LoaderCircle class="spinner" />;
}
