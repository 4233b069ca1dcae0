import tinymce from "tinymce";
import "tinymce/icons/default";
import "tinymce/models/dom";
import "tinymce/plugins/lists";
import "tinymce/themes/silver";
import "tinymce/skins/ui/oxide/skin.css";

window.widget.innerHTML = "<label for=article>Article</label><textarea id=article></textarea>";
window.article.value = window.given ?? "";
const bundled = { skin: false, content_css: false, license_key: "gpl", promotion: false, convert_urls: false };
tinymce.init({ selector: "#article", plugins: "lists", ...bundled }).then(([editor]) => {
  window.state = () => editor.getContent();
  window.text = () => {
    const { body } = new DOMParser().parseFromString(editor.getContent().replaceAll("\n", ""), "text/html");
    for (const lineBreak of body.querySelectorAll("br")) lineBreak.replaceWith("\n");
    const lines = [...body.children].map(({ textContent }) => (textContent === "\xa0" ? "" : textContent));
    return lines.join("\n").replaceAll("\xa0", " ");
  };
});
