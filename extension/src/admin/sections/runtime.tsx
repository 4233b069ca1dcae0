import { Terminal } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import { joined } from "../../bridge/phrases";
import type { CommandTried } from "../../protocol";
import {
  Badge,
  Banner,
  Card,
  CodeBlock,
  Field,
  Loaded,
  NumberSetting,
  onPossibleChange,
  phraseText,
  SelectSetting,
  SwitchSetting,
  settingAt,
  settings,
  TestButtons,
  TextSetting,
  t,
  useLoad,
  useTest,
} from "../../ui";
import { addSection } from "../registry";

addSection({
  id: "runtime",
  group: "workspace",
  title: "runtime",
  description: "runtimeDescription",
  icon: Terminal,
  order: 30,
  view: Runtime,
});

const named = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

/** A WASM limit may also stand under `capabilities`, and then that one is in force. */
function wasmLimit(key: string): string {
  const underCapabilities = `runtime.wasm.capabilities.${key}`;
  return settingAt(underCapabilities) ? underCapabilities : `runtime.wasm.${key}`;
}

function Runtime() {
  const { runtime, security } = settings.value ?? {};
  const report = useLoad((abort) => askHost("runtime.report", {}, abort), [JSON.stringify([runtime, security])]);
  // Not on a timer, since it tries every backend.
  useEffect(() => onPossibleChange(report.reload), []);
  return (
    <>
      <Card title={t("backend")}>
        <div class="columns">
          <SelectSetting
            path="runtime.backend"
            label={t("backend")}
            options={named("auto", "native", "docker", "wasm")}
          />
          <SelectSetting
            path="security.sandbox.backend"
            label={t("sandbox")}
            options={named("auto", "bubblewrap", "none")}
          />
        </div>
        <Loaded from={report}>
          {({ backends, chosen, reason, isolation }) => (
            <>
              <Banner tone={!chosen ? "danger" : chosen === "native" ? "warning" : "success"}>
                {phraseText(joined(reason, isolation ?? undefined))}
              </Banner>
              <ul class="list">
                {backends.map(({ name, problem }) => (
                  <li key={name} data-backend={name}>
                    <div class="row">
                      <code class="grow">{name}</code>
                      <Badge tone={name === chosen ? "info" : problem ? undefined : "success"}>
                        {t(name === chosen ? "inUse" : problem ? "unavailable" : "available")}
                      </Badge>
                    </div>
                    {problem && <p class="hint path">{phraseText(problem)}</p>}
                  </li>
                ))}
              </ul>
            </>
          )}
        </Loaded>
        <p class="hint">{t("runtimeRights")}</p>
      </Card>
      <TestRun />
      <Card title={t("limits")}>
        <div class="columns">
          <NumberSetting path="runtime.default_timeout_secs" label={t("defaultTime")} hint={t("defaultTimeHint")} />
          <NumberSetting path={wasmLimit("timeout_secs")} label={t("wasmTime")} hint={t("wasmTimeHint")} />
          <NumberSetting
            path="runtime.max_timeout_secs"
            label={t("maxTime")}
            hint={t("maxTimeHint")}
            placeholder={t("noLimit")}
          />
          <NumberSetting path="runtime.max_output_bytes" label={t("outputLimit")} />
          <TextSetting code path="runtime.docker.image" label={t("dockerImage")} />
          <TextSetting code path="runtime.docker.memory_limit" label={t("dockerMemory")} />
          <TextSetting code path="runtime.docker.cpu_limit" label={t("dockerCpus")} />
          <NumberSetting path="runtime.docker.pids_limit" label={t("dockerPids")} />
          <SelectSetting
            path="runtime.docker.network"
            label={t("dockerNetwork")}
            options={named("none", "bridge", "host")}
          />
          <SelectSetting path="runtime.wasm.engine" label={t("wasmEngine")} options={named("wasmtime", "wasmer")} />
          <NumberSetting path={wasmLimit("max_memory_mb")} label={t("wasmMemory")} />
        </div>
        <SwitchSetting
          path="security.sandbox.allow_network"
          label={t("sandboxNetwork")}
          hint={t("sandboxNetworkHint")}
        />
      </Card>
    </>
  );
}

interface CommandResult {
  stdout: string;
  stderr: string;
  exit_code: number;
  duration: number;
  backend: string;
  truncated: boolean;
  timed_out: boolean;
  sandbox?: string;
  warning?: string;
}

function TestRun() {
  const [command, setCommand] = useState("uname -a; pwd; ls");
  const run = useTest((abort) => askHost("runtime.test", { command }, abort), {
    paths: ["runtime", "security"],
  });
  return (
    <Card title={t("testRun")}>
      <Field label={t("command")} name="command">
        {(attributes) => (
          <div class="row nowrap">
            <input
              {...attributes}
              class="input code"
              dir="ltr"
              value={command}
              onInput={(event) => setCommand(event.currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && !event.isComposing && run.run()}
            />
            <TestButtons name="test-run" test={run}>
              {t("run")}
            </TestButtons>
          </div>
        )}
      </Field>
      {run.error && <Banner tone="danger">{run.error}</Banner>}
      {run.value && <TestResult tried={run.value} />}
    </Card>
  );
}

function TestResult({ tried }: { tried: CommandTried }) {
  const result = tried.result as CommandResult;
  const output = result.stdout + result.stderr;
  const place = placeOf(result);
  return (
    <>
      {output && <CodeBlock text={output} />}
      {result.timed_out ? (
        <Banner tone="danger">{t("ranOutOfTime", { place, seconds: Number(result.duration.toFixed(1)) })}</Banner>
      ) : (
        <p class="hint">{t("ranToEnd", { place, code: result.exit_code, ms: Math.round(result.duration * 1000) })}</p>
      )}
      {result.truncated && <Banner tone="warning">{t("outputCut")}</Banner>}
      {tried.warnings.length > 0 && <Banner tone="warning">{phraseText(joined(...tried.warnings))}</Banner>}
    </>
  );
}

function placeOf({ backend, sandbox }: CommandResult): string {
  if (sandbox) return t("inSandbox", { backend, sandbox });
  return backend === "native" ? t("withoutSandbox", { backend }) : backend;
}
