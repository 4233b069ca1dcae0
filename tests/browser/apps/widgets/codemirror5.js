import CodeMirror from "codemirror5";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/python/python.js";
import "codemirror5/addon/edit/closebrackets.js";

window.widget.innerHTML = "<label for=source>Source</label><textarea id=source></textarea>";
window.source.value = window.given ?? "";
const editor = CodeMirror.fromTextArea(window.source, { lineNumbers: true, mode: "python", autoCloseBrackets: true });
window.state = () => editor.getValue();
