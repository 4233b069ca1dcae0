import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, t } from "../ui";

const PAGE = 200;

/** A long list, drawn a page at a time. */
export function Paged<T>({ items, children }: { items: T[]; children(item: T): ComponentChildren }) {
  const [count, setCount] = useState(PAGE);
  return (
    <div onClickCapture={ignoreSecondClick}>
      {items.slice(0, count).map(children)}
      {items.length > count && <Button onClick={() => setCount(count + PAGE)}>{t("more")}</Button>}
    </div>
  );
}

/** By the second half of a double click, another row may have slid under the pointer. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}
