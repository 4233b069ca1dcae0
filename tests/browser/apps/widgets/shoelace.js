import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";

window.widget.innerHTML = `<form><sl-input name=guest label=Guest></sl-input>
  <sl-select name=room label=Room><sl-option value=1>Single</sl-option><sl-option value=2>Double</sl-option></sl-select>
  <sl-checkbox name=breakfast>Breakfast</sl-checkbox><sl-button type=submit>Reserve</sl-button></form>`;
let sent;
window.widget.addEventListener("submit", (event) => {
  event.preventDefault();
  sent = Object.fromEntries(new FormData(event.target));
  window.widget.append("Reserved");
});
window.state = () => sent;
