import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";

window.widget.innerHTML = "<label>Arrival <input></label>";
const picker = flatpickr("input", { defaultDate: "2027-03-01" });
window.state = () => picker.formatDate(picker.selectedDates[0], "Y-m-d");
