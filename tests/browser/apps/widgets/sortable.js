import Sortable from "sortablejs";

const item = (name) => `<li data-id=${name} style="padding:12px;cursor:grab">${name}</li>`;
window.widget.innerHTML = `<ul>${["Wash", "Dry", "Fold", "Store"].map(item).join("")}</ul>`;
let saved;
const list = new Sortable(window.widget.firstChild, {
  animation: 150,
  onEnd() {
    saved = list.toArray();
  },
});
window.state = () => saved;
