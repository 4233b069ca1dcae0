// Controlled inputs, a rich-text editor and a combobox, made with the real libraries.
import Quill from "quill";
import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";
import { createApp } from "vue/dist/vue.esm-browser.prod.js";

const CITIES = ["Cairo", "Calgary", "Lima"];

function Form() {
  const [state, setState] = useState({ name: "", day: "", agreed: false, size: "S", query: "", city: "", taps: 0 });
  const set = (key, value) => setState((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({
    "aria-label": `React ${key}`,
    value: state[key],
    onChange: (e) => set(key, e.target.value),
  });
  const matching = state.query && !state.city ? CITIES.filter((city) => city.startsWith(state.query)) : [];
  window.reactState = state;
  return [
    h("input", bind("name")),
    h("input", { ...bind("day"), type: "date" }),
    h("input", { ...bind("agreed"), type: "checkbox", checked: state.agreed, onChange: () => set("agreed", true) }),
    h("select", bind("size"), h("option", null, "S"), h("option", null, "L")),
    h("input", { ...bind("query"), role: "combobox" }),
    ...matching.map((city) => h("div", { role: "option", onMouseDown: () => set("city", city) }, city)),
    h("div", { onClick: () => set("taps", 1) }, "React tile"),
  ];
}

createRoot(document.querySelector("#react")).render(h(Form));
window.vueState = createApp({
  data: () => ({ name: "", late: "", taps: 0 }),
  template: `<input aria-label="Vue name" v-model="name"><input aria-label="Vue late" v-model.lazy="late">
    <div @click="taps++">Vue tile</div>`,
}).mount("#vue");
window.quill = new Quill("#quill", { placeholder: "Rich text" });
