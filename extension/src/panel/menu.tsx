import { Ellipsis } from "lucide-preact";
import { useId } from "preact/hooks";
import type { ConversationSummary } from "../protocol";
import { IconButton, t, toastError } from "../ui";
import { chatActions } from "./registry";

export function ChatMenu({ conversation }: { conversation: ConversationSummary }) {
  const id = useId();
  function place({ currentTarget }: MouseEvent) {
    const { bottom, left, right } = (currentTarget as Element).getBoundingClientRect();
    const fromEnd = document.dir === "rtl" ? left : innerWidth - right;
    const style = document.getElementById(id)?.style;
    if (style)
      Object.assign(style, { top: `${Math.min(bottom, innerHeight - 200)}px`, insetInlineEnd: `${fromEnd}px` });
  }
  return (
    <>
      <IconButton icon={Ellipsis} label={t("more")} popovertarget={id} onClick={place} />
      <div id={id} class="menu" popover="auto">
        {chatActions.map(({ id: action, icon: Icon, title, run }) => (
          <button
            key={action}
            type="button"
            value={action}
            popovertarget={id}
            onClick={() => Promise.resolve(run(conversation)).catch(toastError)}
          >
            <Icon /> {t(title)}
          </button>
        ))}
      </div>
    </>
  );
}
