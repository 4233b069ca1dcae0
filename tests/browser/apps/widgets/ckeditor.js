import { Bold, ClassicEditor, Essentials, Heading, Italic, Link, List, Paragraph } from "ckeditor5";
import "ckeditor5/ckeditor5.css";

const settings = {
  licenseKey: "GPL",
  plugins: [Essentials, Paragraph, Heading, Bold, Italic, Link, List],
  toolbar: ["bold", "link"],
};
window.widget.innerHTML = "<textarea></textarea>";
window.widget.firstChild.value = window.given ?? "";
ClassicEditor.create(window.widget.firstChild, settings).then((editor) => {
  window.state = () =>
    editor
      .getData()
      .replace(/ data-list-item-id="\w+"/g, "")
      .replace(/(<\/?)i>/g, "$1em>");
  const textOf = (block) => [...block.getChildren()].map((node) => node.data ?? "\n").join("");
  window.text = () => [...editor.model.document.getRoot().getChildren()].map(textOf).join("\n").replaceAll("\xa0", " ");
});
