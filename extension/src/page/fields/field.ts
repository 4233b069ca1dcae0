/** From what a selector names to the field that it stands for. */
import { isBox, isEditable, isField } from "../controls";
import { ancestry, roots, shadowOf } from "../dom";
import { isShown } from "../sight";
import { codeEditorAround, isKeySink } from "./code";

const MAX_WIDGET_DEPTH = 4;
export const FIELDS = `input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image]), textarea,
  select, [contenteditable]:not([contenteditable=false]), .cm-content, .native-edit-context, [role=combobox],
  [aria-haspopup=listbox], [role=checkbox], [role=switch], [role=radio]`;

/** A label or a wrapper stands for the one field that it holds, and a hidden field for the widget in its place. */
export function fieldOf(element: Element): Element {
  const named = (element as HTMLLabelElement).control ?? element;
  const editor = codeEditorAround(named);
  if (editor) return editor;
  if (isReplaced(named)) return standIns(named).map(onlyFieldIn).find(Boolean) ?? named;
  if (isField(named) || isEditable(named) || isBox(named)) return named;
  return onlyFieldIn(named) ?? named;
}

/** The frame that an editor such as TinyMCE keeps its document in, if the element stands for that. */
export function editorFrameOf(element: Element): HTMLIFrameElement | undefined {
  const named = (element as HTMLLabelElement).control ?? element;
  const frames = (isReplaced(named) ? standIns(named) : [named])
    .flatMap((one) => (one instanceof HTMLIFrameElement ? [one] : [...one.querySelectorAll("iframe")]))
    .filter((frame) => frame.contentDocument?.body?.isContentEditable && isShown(frame));
  const hasOthers = !isField(named) && fieldsIn(named).some((one) => isShown(one) && !one.closest("[role=toolbar]"));
  return frames.length === 1 && !hasOthers ? frames[0] : undefined;
}

export function standsForSelect(widget: Element): boolean {
  const before = ancestry(widget)
    .take(MAX_WIDGET_DEPTH)
    .map((one) => one.previousElementSibling);
  return before.some((one) => one?.localName === "select" && isReplaced(one));
}

function isReplaced(element: Element): boolean {
  if (element.localName === "textarea") return !isShown(element);
  return (
    element.localName === "select" && (!isShown(element) || element.ariaHidden === "true" || element.clientWidth <= 1)
  );
}

/** The widget is put beside it. An ordinary field there is only the form's next. */
function standIns(field: Element): Element[] {
  const beside = [field.nextElementSibling, field.previousElementSibling].filter((one) => one !== null);
  const isWidget = (one: Element) =>
    field.localName === "select"
      ? one.matches("[role=combobox], :has([role=combobox])") && !one.querySelector("select, label")
      : one.querySelector("iframe") || fieldsIn(one).some((inner) => !isField(inner));
  return beside.filter(isWidget);
}

function onlyFieldIn(container: Element): Element | undefined {
  const all = fieldsIn(container);
  const shown = all.filter((one) => isShown(one) || isKeySink(one));
  // A closed menu may hold a field that filters it.
  if (!shown.length && container.matches("[role=combobox]")) return container;
  const outsideToolbar = shown.filter((one) => !one.closest("[role=toolbar]"));
  const only = [all, shown, outsideToolbar].find((fields) => fields.length === 1)?.[0];
  return only ?? (container.matches(FIELDS) ? container : undefined);
}

function fieldsIn(container: Element): Element[] {
  const shadows = [container, ...container.querySelectorAll("*")].flatMap((one) => shadowOf(one) ?? []);
  const found = [container, ...shadows.flatMap((shadow) => [...roots(shadow)])]
    .flatMap((root) => [...root.querySelectorAll(FIELDS)])
    .filter((one) => !one.parentElement?.isContentEditable)
    .map((one) => codeEditorAround(one) ?? one);
  // A combobox that wraps its own input is one field.
  const isWrapper = (one: Element) =>
    one.matches("[role=combobox]") && found.some((inner) => inner !== one && one.contains(inner));
  return [...new Set(found)].filter((one) => !isWrapper(one));
}
