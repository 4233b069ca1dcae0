import Dropzone from "dropzone";
import "dropzone/dist/dropzone.css";

window.widget.innerHTML = "<div class=dropzone id=clickable></div><div class=dropzone id=plain></div>";
new Dropzone("#clickable", { url: "/upload", dictDefaultMessage: "Drop or click" });
new Dropzone("#plain", { url: "/upload", clickable: false, dictDefaultMessage: "Only drop" });
window.state = () => true;
