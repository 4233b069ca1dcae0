import katex from "katex";
import "katex/dist/katex.css";

window.widget.innerHTML = `Half is ${katex.renderToString("\\frac{1}{2}")} of it.`;
window.state = () => window.widget.innerHTML;
