import ace from "ace-builds/src-noconflict/ace.js";
import "ace-builds/src-noconflict/mode-python.js";

const place = window.widget.appendChild(document.createElement("div"));
place.style.height = "300px";
const editor = ace.edit(place, { value: window.given ?? "", mode: "ace/mode/python" });
window.state = () => editor.getValue();
