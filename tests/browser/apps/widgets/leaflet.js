import { map } from "leaflet";
import "leaflet/dist/leaflet.css";

window.widget.style.cssText = "width:600px;height:400px;margin:1000px 40px";
const view = map(window.widget, { inertia: false }).setView([0, 0], 4);
const pins = [];
view.on("click", ({ containerPoint }) => pins.push([Math.round(containerPoint.x), Math.round(containerPoint.y)]));
window.state = () => ({ pins, origin: Object.values(view.latLngToContainerPoint([0, 0])).map(Math.round) });
