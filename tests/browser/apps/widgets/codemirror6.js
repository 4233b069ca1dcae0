import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";

const height = EditorView.theme({ "&": { height: "300px" } });
const view = new EditorView({ doc: window.given, extensions: [basicSetup, python(), height], parent: window.widget });
window.state = () => view.state.doc.toString();
