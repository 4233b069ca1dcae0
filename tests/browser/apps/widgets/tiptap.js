import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

const editor = new Editor({ element: window.widget, extensions: [StarterKit], content: window.given });
window.state = () => editor.getHTML();
window.text = () => editor.getText({ blockSeparator: "\n" });
