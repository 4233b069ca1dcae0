import { hostStatus } from "../bridge/client";

hostStatus.subscribe(({ state }) => {
  document.body.textContent = state;
});
