/** An editor's document, as a read shows it. */
import { clean, finish } from "../notation";
import { isCodeEditor } from "./code";
import { copiedText, isReadOnly, modelOf, textInView } from "./code-text";
import { beyondMarkdown, richText } from "./rich-markdown";

export function documentOf(editor: Element, mayCopy: boolean): { text: string; remarks: string[]; isCopied: boolean } {
  const found = isCodeEditor(editor) ? codeDocument(editor, mayCopy) : richDocument(editor);
  // What looks like an annotation is rewritten, and sending that back would change the document.
  if (finish(clean(found.text)) !== found.text)
    found.remarks.push("(some braces or unseen characters differ: edit with find)");
  return found;
}

function richDocument(editor: Element) {
  const { text, isMarkdown } = richText(editor);
  const beyond = text.trim() && beyondMarkdown(editor);
  const remarks = [isMarkdown ? "markdown" : "", beyond && `(also has ${beyond}: edit with find)`].filter(Boolean);
  return { text: text.trim() ? text : "", remarks, isCopied: false };
}

function codeDocument(editor: Element, mayCopy: boolean) {
  const model = modelOf(editor);
  const remarks = isReadOnly(editor, model) ? ["readonly"] : [];
  if (model) return { text: model.text, remarks, isCopied: false };
  const copied = mayCopy ? copiedText(editor) : undefined;
  if (copied !== undefined) return { text: copied, remarks, isCopied: true };
  remarks.push(mayCopy ? "(only the lines in view)" : "(only the lines in view: get_tab_content has all)");
  return { text: textInView(editor), remarks, isCopied: false };
}
