/** Runs a script that calls tools. It is sent into the sandbox as source text, so it can use nothing outside itself. */
type Ask = (request: string) => Promise<[string]>;
type Thrown = { name?: string; message?: string; stack?: string; code?: string; tool?: string } | undefined;

export function toolsPrelude(ask: Ask, names: string[], lineCount: number): void {
  const pending = new Set<Promise<unknown>>();
  const failures = new WeakSet<object>();
  let failure: object | undefined;

  function call(name: string, given: unknown = {}): Promise<unknown> {
    const error = new Error(); // made here, for the line of the call
    const answered = ask(JSON.stringify({ name, arguments: given })).then(([text]) => {
      const { result, is_error } = JSON.parse(text);
      if (!is_error) return result;
      failures.add(Object.assign(error, { name: "ToolError", message: result.error, code: result.code, tool: name }));
      throw error;
    });
    const forget = () => pending.delete(answered);
    pending.add(answered);
    answered.then(forget, forget);
    return answered;
  }

  function explained(error: Thrown) {
    const lines = [...String(error?.stack).matchAll(/script\.js:(\d+)/g)].map(([, line]) => Number(line));
    const line = lines.find((one) => one <= lineCount);
    const isTools = failures.has(error as object);
    const cause = error?.message
      ? `${isTools ? `${error.tool} failed` : error.name}: ${error.message}`
      : `Threw ${error}`;
    const sentence = /[.!?]$/.test(cause) ? cause : `${cause}.`;
    return { error: line ? `Line ${line}: ${sentence}` : sentence };
  }

  /** A call that the script didn't await still belongs to it, and so does its failure. */
  async function runScript(body: () => Promise<unknown>): Promise<unknown> {
    try {
      const result = (await body()) ?? null;
      const left_calls = pending.size > 0;
      while (pending.size) {
        await Promise.all(pending);
        await new Promise((resolve) => setTimeout(resolve));
      }
      return { result, left_calls };
    } catch (error) {
      failure = explained(error as Thrown);
      throw error;
    }
  }

  const tools = Object.fromEntries(names.map((name) => [name, (given: unknown) => call(name, given)]));
  // An unknown name gets the host's own answer, which lists the known ones.
  const get = (_: unknown, name: string | symbol) =>
    typeof name === "string" && name !== "then" && name !== "toJSON"
      ? (given: unknown) => call(name, given)
      : undefined;
  Object.assign(globalThis, { tools: new Proxy(tools, { get }), runScript, scriptFailure: () => failure });
}
