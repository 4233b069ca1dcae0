import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { CopyButton, Spinner } from "./button";
import type { Outcome } from "./hooks";
import { t } from "./i18n";

const TONE_ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

export type Tone = keyof typeof TONE_ICONS;

interface Parent {
  children?: ComponentChildren;
}

export function Card(props: Parent & { title: string; description?: string; actions?: ComponentChildren }) {
  return (
    <section class="card">
      <div class="card-head">
        <div>
          <h2>
            <bdi>{props.title}</bdi>
          </h2>
          {props.description && (
            <p class="hint">
              <bdi>{props.description}</bdi>
            </p>
          )}
        </div>
        {props.actions && <div class="row">{props.actions}</div>}
      </div>
      {props.children}
    </section>
  );
}

export function Banner({ tone = "info", children }: Parent & { tone?: Tone }) {
  const Icon = TONE_ICONS[tone];
  return (
    <div class={`banner ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div class="banner-body">{typeof children === "string" ? <p>{children}</p> : children}</div>
    </div>
  );
}

export function Badge({ tone, children }: Parent & { tone?: Tone }) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

export function Empty({ icon: Icon, title, children }: Parent & { icon: LucideIcon; title: string }) {
  return (
    <div class="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function CodeBlock({ text }: { text: string }) {
  return (
    <div class="code-block" dir="ltr">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>{text}</pre>
      <CopyButton text={text} />
    </div>
  );
}

/** The value of a `useLoad`, or its error, or a spinner. */
export function Loaded<T>({ from, children }: { from: Outcome<T>; children(value: T): ComponentChildren }) {
  if (from.error !== undefined) return <Banner tone="danger">{from.error}</Banner>;
  if (from.value !== undefined) return <>{children(from.value)}</>;
  return from.busy ? <Loading /> : null;
}

export function Loading() {
  return (
    <div class="loading" role="status">
      <Spinner /> {t("loading")}
    </div>
  );
}
