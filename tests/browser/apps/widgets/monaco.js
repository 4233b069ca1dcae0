// As a module, so that no global leads to its model.
import * as monaco from "monaco-editor";

window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([""]))) };
window.widget.style.height = "300px";
const editor = monaco.editor.create(window.widget, { value: window.given, language: "python" });
window.state = () => editor.getValue();
