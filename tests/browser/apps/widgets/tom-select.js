import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";

const options = `<option value="">Choose</option>${["Nigeria", "Niger", "Norway", "Oman"].map((name) => `<option>${name}`).join("")}`;
window.widget.innerHTML = `<label for=country>Country</label><select id=country>${options}</select>
  <label for=visited>Visited</label><select id=visited multiple>${options}</select>`;
const [country, visited] = ["#country", "#visited"].map((selector) => new TomSelect(selector));
window.state = () => [country.getValue(), visited.getValue()];
