import type { Signal } from "@preact/signals";
import type { Token } from "marked";
import { render } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { CodeBlock, confirmAction, t, toastError } from "../ui";
import { downloadFile } from "../workspace/files";
import { blocksOf, sanitised } from "./sanitise";
import { SaveTable } from "./save-table";

interface Props {
  text: Signal<string>;
  givenUrls: Set<string>;
}

export function Markdown({ text, givenUrls }: Props) {
  function follow(event: MouseEvent) {
    const href = (event.target as Element).closest("a")?.getAttribute("href");
    if (!href || event.button > 1) return;
    event.preventDefault();
    open(href, givenUrls).catch(toastError);
  }
  return (
    // biome-ignore lint/a11y: the links inside take the keyboard, and their clicks arrive here
    <div class="markdown" onClick={follow} onAuxClick={follow}>
      {blocksOf(text.value).map((block, index) =>
        block.type === "code" ? <CodeBlock key={index} text={block.text} /> : <Block key={index} block={block} />,
      )}
    </div>
  );
}

/** While an answer grows, only its last block is drawn again. */
function Block({ block }: { block: Token }) {
  return useMemo(() => <Drawn block={block} />, [block.raw]);
}

function Drawn({ block }: { block: Token }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const nodes = sanitised(block);
    for (const table of nodes.querySelectorAll("table")) {
      const place = document.createElement("div");
      render(<SaveTable table={table} />, place);
      table.closest(".markdown-table")?.append(place);
    }
    holder.current?.replaceChildren(nodes);
  }, [block.raw]);
  return <div ref={holder} />;
}

/** An address that the model made up may hold what it has read, so the user sees it whole first. */
async function open(href: string, givenUrls: Set<string>): Promise<void> {
  const url = URL.parse(href.replace(/^\/\//, "https://"));
  if (!url) return downloadFile(decodeURIComponent(href));
  if (!/^(https?|mailto):$/.test(url.protocol)) return;
  if (
    givenUrls.has(url.href) ||
    givenUrls.has(href) ||
    (await confirmAction(t("openWrittenLink"), t("open"), url.href))
  ) {
    await chrome.tabs.create({ url: url.href });
  }
}
