import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";

const terminal = new Terminal();
let received = "";
terminal.open(window.widget);
terminal.onData((data) => {
  received += data;
  terminal.write(data.replaceAll("\r", "\r\n"));
});
window.state = () => received;
