/** A code editor draws only the lines in view. Its model has them all, and is only ever read. */
import type { Loose } from "./wrapping";

export function modelOf(host: Loose): { text: string; isReadOnly: boolean } | undefined {
  const content = host.querySelector(".cm-content");
  const codeMirror6 = content?.cmTile?.root?.view ?? content?.cmView?.rootView?.view;
  if (codeMirror6) return { text: codeMirror6.state.doc.toString(), isReadOnly: codeMirror6.state.readOnly };

  const codeMirror5 = host.CodeMirror;
  if (codeMirror5) return { text: codeMirror5.getValue(), isReadOnly: codeMirror5.isReadOnly() };

  const ace = host.env?.editor;
  if (ace) return { text: ace.getValue(), isReadOnly: ace.getReadOnly() };

  const api = (window as Loose).monaco?.editor;
  const monaco = api?.getEditors?.().find((one: Loose) => one.getDomNode() === host);
  return monaco && { text: monaco.getValue(), isReadOnly: Boolean(monaco.getRawOptions().readOnly) };
}
