import { $generateHtmlFromNodes, $generateNodesFromDOM } from "@lexical/html";
import { LinkNode } from "@lexical/link";
import { ListItemNode, ListNode, registerList } from "@lexical/list";
import { HeadingNode, QuoteNode, registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $getRoot, createEditor } from "lexical";

window.widget.innerHTML = "<div contenteditable=true role=textbox></div>";
const editor = createEditor({ nodes: [HeadingNode, QuoteNode, ListNode, ListItemNode, LinkNode] });
editor.setRootElement(window.widget.firstChild);
registerRichText(editor);
registerList(editor);
const start = new DOMParser().parseFromString(window.given ?? "", "text/html");
const fill = () =>
  $getRoot().append(...(window.given ? $generateNodesFromDOM(editor, start) : [$createParagraphNode()]));
editor.update(fill, { discrete: true });
// Its export wraps each text in a span, and doubles the tags of emphasis.
const wrappers = /<\/?(span|b|i)\b[^>]*>| (style|dir|value|class)="[^"]*"/g;
window.state = () => editor.read(() => $generateHtmlFromNodes(editor)).replace(wrappers, "");
window.text = () =>
  editor.read(() =>
    $getRoot()
      .getChildren()
      .map((block) => block.getTextContent())
      .join("\n"),
  );
