import Quill from "quill";
import "quill/dist/quill.snow.css";

const quill = new Quill(window.widget.appendChild(document.createElement("div")), { theme: "snow" });
quill.setContents(quill.clipboard.convert({ html: window.given ?? "" }));
window.state = () => quill.getSemanticHTML().replaceAll("&nbsp;", " ");
window.text = () => quill.getText().slice(0, -1);
