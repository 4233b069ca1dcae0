import { createElement as h } from "react";
import { createRoot } from "react-dom/client";
import Select from "react-select";

const chosen = {};
const options = ["Nigeria", "Niger", "Norway", "Oman"].map((label) => ({ label, value: label.toLowerCase() }));
const field = (name, settings) => [
  h("label", { htmlFor: name }, name),
  h(Select, { inputId: name, options, onChange: (choice) => Object.assign(chosen, { [name]: choice }), ...settings }),
];
const fields = [field("Country"), field("Visited", { isMulti: true }), field("Origin", { isSearchable: false })];
createRoot(window.widget).render(h("div", null, ...fields.flat()));
window.state = () =>
  Object.fromEntries(
    Object.entries(chosen).map(([name, choice]) => [name, choice.value ?? choice.map((one) => one.value)]),
  );
