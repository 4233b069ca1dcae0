/** One tool call as the chat shows it, with the calls that it made. */
import { signal } from "@preact/signals";
import { type Done, type Failed, TOOL_CARDS, type ToolCalled, type ToolFinished } from "../protocol";

export type Fields = Record<string, unknown>;
export type CallState = "running" | "done" | "failed" | "stopped" | "unfinished";

const MAX_LIVE_OUTPUT = 20_000;
/** The checklist and the question's own card show what these calls did. */
const SHOWN_ELSEWHERE = ["tasks", "question"];
const CUT_OFF = ["aborted", "interrupted"];

/** What a call needs to know of its sub-agent. */
interface SubAgent {
  ending?: Done | Failed;
  endWhatIsOpen(): void;
}

export class Call<Agent extends SubAgent = SubAgent> {
  readonly id: string;
  readonly name: string;
  readonly arguments: Fields;
  readonly output = signal("");
  readonly finished = signal<ToolFinished | undefined>(undefined);
  readonly state = signal<CallState>("running");
  readonly isOpen = signal(false);
  /** The calls that it made itself. Changed in place, after which `innerCount` changes. */
  readonly inner: Call<Agent>[] = [];
  /** These four cover inner calls at any depth. */
  readonly innerCount = signal(0);
  readonly innerFailures = signal(0);
  readonly current = signal<Call<Agent> | undefined>(undefined);
  readonly files = new Set<string>();
  readonly fileCount = signal(0);

  constructor(
    { id, name, arguments: given }: ToolCalled,
    private readonly parent?: Call<Agent>,
    readonly agent?: Agent,
  ) {
    this.id = id;
    this.name = name;
    this.arguments = given && typeof given === "object" ? (given as Fields) : { text: given };
    parent?.inner.push(this);
    for (const outer of this.outerCalls()) {
      outer.innerCount.value++;
      outer.current.value = this;
    }
  }

  get result(): Fields {
    return (this.finished.value?.result ?? {}) as Fields;
  }

  get needsCard(): boolean {
    if (!SHOWN_ELSEWHERE.includes(TOOL_CARDS.get(this.name)?.icon ?? "")) return true;
    return this.state.value === "failed" && !CUT_OFF.includes(String(this.result.code));
  }

  addOutput(delta: string): void {
    this.output.value = (this.output.value + delta).slice(-MAX_LIVE_OUTPUT);
  }

  finish(event: ToolFinished): void {
    this.finished.value = event;
    this.end(this.outcome(event));
    if (this.state.value === "failed") for (const outer of this.outerCalls()) outer.innerFailures.value++;
    for (const path of this.filesMade(event)) {
      for (const call of [this, ...this.outerCalls()]) call.fileCount.value = call.files.add(path).size;
    }
  }

  /** Whatever still runs under it has ended too, though no result says how. */
  end(state: CallState): void {
    this.state.value = state;
    this.agent?.endWhatIsOpen();
    for (const call of this.inner) if (call.state.value === "running") call.end("stopped");
  }

  private outcome({ is_error }: ToolFinished): CallState {
    if (is_error) return this.result.code === "aborted" ? "stopped" : "failed";
    // A sub-agent that ends early still gives what it has, as an ordinary result.
    const ending = this.agent?.ending;
    if (ending?.type === "error") return "failed";
    if (!ending || ending.reason === "finished") return "done";
    return ending.reason === "stopped" ? "stopped" : "unfinished";
  }

  private filesMade({ is_error }: ToolFinished): string[] {
    const { path, downloads } = this.result;
    const paths = Array.isArray(downloads) ? downloads.map((one) => one?.path) : [];
    if (!is_error && TOOL_CARDS.get(this.name)?.file) paths.unshift(path);
    return paths.filter((one) => typeof one === "string");
  }

  private outerCalls(): Call<Agent>[] {
    return this.parent ? [this.parent, ...this.parent.outerCalls()] : [];
  }
}
