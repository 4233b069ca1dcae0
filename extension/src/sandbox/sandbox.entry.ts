/** A worker that runs one script in QuickJS. The script sees only the language, and what is handed to it here. */
import variant from "@jitl/quickjs-wasmfile-release-sync";
import wasm from "@jitl/quickjs-wasmfile-release-sync/wasm";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext } from "quickjs-emscripten-core";

export interface Job {
  expression: string;
  /** Source of a function, which is called first with the way to ask the extension. */
  prelude?: string;
}
export type FromWorker = { outcome: string } | { id: number; request: string; bytes?: ArrayBuffer };
export interface Answer {
  id: number;
  text: string;
  bytes: ArrayBuffer;
}

const PAGE_BYTES = 65_536;
const MEMORY_BYTES = 256 * 2 ** 20;
const STACK_BYTES = 65_536;
const BASICS =
  "globalThis.console = Object.fromEntries(['log','info','warn','error','debug'].map((n) => [n, () => {}]));";

const post = (message: FromWorker) => postMessage(message);
const fail = (error: string) => post({ outcome: JSON.stringify({ error }) });

addEventListener("message", ({ data }) => run(data).catch((error) => fail(`${error}`)), { once: true });

async function run({ expression, prelude }: Job): Promise<void> {
  // QuickJS's own memory limit doesn't hold, so the WebAssembly memory is capped.
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: MEMORY_BYTES / PAGE_BYTES });
  const engine = await newQuickJSWASMModuleFromVariant(
    newVariant(variant as never, { wasmMemory, wasmLocation: wasm }),
  );
  const vm = engine.newContext();
  vm.runtime.setMaxStackSize(STACK_BYTES);
  vm.evalCode(BASICS);
  addTimers(vm);
  if (prelude) vm.unwrapResult(vm.callFunction(vm.unwrapResult(vm.evalCode(prelude)), vm.undefined, asker(vm)));
  const started = vm.evalCode(expression, "script.js");
  if (started.error) {
    const { name, message, lineNumber } = vm.dump(started.error) ?? {};
    return fail(prelude && lineNumber ? `Line ${lineNumber}: ${name}: ${message}.` : `${name}: ${message}`);
  }
  const finished = vm.resolvePromise(started.value);
  vm.runtime.executePendingJobs();
  const outcome = await finished;
  if (outcome.error) return fail(`The script ran out of its ${MEMORY_BYTES / 2 ** 20} MiB of memory.`);
  post({ outcome: vm.getString(outcome.value) });
}

function addTimers(vm: QuickJSContext): void {
  const start = vm.newFunction("setTimeout", (callback, delay) => {
    const kept = callback.dup();
    const fire = () => {
      vm.callFunction(kept, vm.undefined);
      vm.runtime.executePendingJobs();
    };
    return vm.newNumber(setTimeout(fire, delay ? vm.getNumber(delay) : 0));
  });
  vm.setProp(vm.global, "setTimeout", start);
  vm.setProp(
    vm.global,
    "clearTimeout",
    vm.newFunction("clearTimeout", (id) => clearTimeout(vm.getNumber(id))),
  );
}

function asker(vm: QuickJSContext) {
  const waiting: ReturnType<QuickJSContext["newPromise"]>[] = [];
  addEventListener("message", ({ data }: MessageEvent<Answer>) => {
    const pair = vm.newArray();
    vm.newString(data.text).consume((text) => vm.setProp(pair, 0, text));
    vm.newArrayBuffer(data.bytes).consume((bytes) => vm.setProp(pair, 1, bytes));
    pair.consume((answer) => waiting[data.id]?.resolve(answer));
    // Or its promise would keep the answer in the sandbox's memory.
    waiting[data.id]?.dispose();
    vm.runtime.executePendingJobs();
  });
  return vm.newFunction("ask", (request, body) => {
    const promise = vm.newPromise();
    const hasBytes = body && vm.typeof(body) === "object";
    const bytes = hasBytes ? vm.getArrayBuffer(body).consume(({ value }) => value.slice().buffer) : undefined;
    post({ id: waiting.push(promise) - 1, request: vm.getString(request), bytes });
    return promise.handle.dup();
  });
}
