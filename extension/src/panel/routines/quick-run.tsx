/** A routine's inputs as a form above the message box, for a slash command. */
import { signal } from "@preact/signals";
import { Play, Repeat, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { SlashCommand } from "../../protocol";
import { Banner, Button, IconButton, t, useAction } from "../../ui";
import { chat, openChat } from "../conversation";
import { Inputs, type Values } from "./inputs";

export const formRoutine = signal<SlashCommand | undefined>(undefined);

export function QuickRun() {
  const routine = formRoutine.value;
  return routine ? <RunForm key={routine.name} routine={routine} /> : null;
}

function close(): void {
  formRoutine.value = undefined;
  document.querySelector<HTMLElement>(".composer textarea")?.focus();
}

function RunForm({ routine: { name, parameters = {} } }: { routine: SlashCommand }) {
  const form = useRef<HTMLFormElement>(null);
  const [values, setValues] = useState<Values>({});
  // Enter can come before the last letter has been drawn.
  const latest = useRef(values);
  const running = useAction(async () => {
    const conversation = await askHost("routines.run", { name, inputs: latest.current, chat: chat.value?.id ?? "" });
    close();
    if (conversation !== chat.value?.id) await openChat(conversation);
  });
  useEffect(
    () => form.current?.querySelector<HTMLElement>(".field :is(input, select, textarea), [type=submit]")?.focus(),
    [],
  );

  function change(key: string, value: string) {
    latest.current = { ...latest.current, [key]: value };
    setValues(latest.current);
  }
  function submit(event: Event) {
    event.preventDefault();
    if (!running.busy) void running.run();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    // The Enter that chose the routine must not run it too, if it is held down.
    if (event.key === "Escape" || (event.key === "Enter" && event.repeat)) event.preventDefault();
  }
  return (
    <form ref={form} class="quick-run" aria-label={name} onSubmit={submit} onKeyDown={onKeyDown}>
      <header class="row nowrap">
        <Repeat />
        <h2 class="grow clip">
          <bdi>{name}</bdi>
        </h2>
        <IconButton icon={X} label={t("close")} onClick={close} />
      </header>
      <div class="quick-run-inputs">
        <Inputs parameters={parameters} values={values} onChange={change} />
      </div>
      {running.error && <Banner tone="danger">{running.error}</Banner>}
      <div class="row">
        <Button type="submit" kind="primary" icon={Play} busy={running.busy}>
          {t("run")}
        </Button>
      </div>
    </form>
  );
}
