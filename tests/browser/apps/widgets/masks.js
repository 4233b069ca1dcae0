import IMask from "imask";
import Inputmask from "inputmask";
import $ from "jquery";

window.jQuery = $;
require("jquery.maskedinput/src/jquery.maskedinput.js");

const names = ["Inputmask", "IMask", "Maskedinput", "Amount", "Plate"];
window.widget.innerHTML = names.map((name) => `<p><label>${name} <input id=${name.toLowerCase()}></label>`).join("");
const field = (name) => document.getElementById(name.toLowerCase());
Inputmask("(999) 999-9999").mask(field("Inputmask"));
const imask = IMask(field("IMask"), { mask: "+{1} (000) 000-0000" });
$(field("Maskedinput")).mask("(999) 999-9999");
Inputmask("currency").mask(field("Amount"));
Inputmask("AA-999").mask(field("Plate"));
const unmasked = (name) => field(name).inputmask.unmaskedvalue();
window.state = () => ({
  Inputmask: unmasked("Inputmask"),
  IMask: imask.unmaskedValue,
  Maskedinput: $(field("Maskedinput")).mask(),
  Amount: unmasked("Amount"),
  Plate: unmasked("Plate"),
});
