import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { effect } from "@preact/signals";
import { type ComponentType, render } from "preact";
import { loadLanguage, t } from "./i18n";
import { language, theme } from "./preferences";
import { Toasts } from "./toast";

/** Shows a page, in the user's language and theme. */
export async function mount(Page: ComponentType): Promise<void> {
  const root = document.documentElement;
  effect(() => {
    root.dataset.theme = theme.value;
    root.lang = t("languageTag");
    root.dir = t("languageDirection");
  });
  await loadLanguage(language.value);
  language.subscribe(loadLanguage);
  render(
    <>
      <Page />
      <Toasts />
    </>,
    document.body,
  );
}
