import { Terminal } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import {
  Badge,
  Banner,
  Button,
  Card,
  CodeBlock,
  Field,
  Loaded,
  NumberSetting,
  SelectSetting,
  SwitchSetting,
  settings,
  TextSetting,
  t,
  useAction,
  useLoad,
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

function Runtime() {
  const { runtime, security } = settings.value ?? {};
  const report = useLoad((abort) => askHost("runtime.report", {}, abort), [JSON.stringify([runtime, security])]);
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
              <Banner
                tone={!chosen ? "danger" : chosen === "native" ? "warning" : "success"}
              >{`${reason} ${isolation}`}</Banner>
              <ul class="list">
                {backends.map(({ name, problem }) => (
                  <li key={name} data-backend={name}>
                    <div class="row">
                      <code class="grow">{name}</code>
                      <Badge tone={name === chosen ? "info" : problem ? undefined : "success"}>
                        {t(name === chosen ? "inUse" : problem ? "unavailable" : "available")}
                      </Badge>
                    </div>
                    {problem && (
                      <p class="hint path" dir="auto">
                        {problem}
                      </p>
                    )}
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
          <NumberSetting path="runtime.default_timeout_secs" label={t("timeLimit")} />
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
          <NumberSetting path="runtime.wasm.max_memory_mb" label={t("wasmMemory")} />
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

function TestRun() {
  const [command, setCommand] = useState("uname -a; pwd; ls");
  const run = useAction(async () => (await askHost("runtime.test", { command })) as Record<string, string>);
  const result = run.value;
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
            />
            <Button name="test-run" busy={run.busy} onClick={run.run}>
              {t("run")}
            </Button>
          </div>
        )}
      </Field>
      {(run.error ?? result?.error) && <Banner tone="danger">{run.error ?? result?.error}</Banner>}
      {result?.backend && (
        <>
          <CodeBlock text={`${result.stdout}${result.stderr}`} />
          <p class="hint">
            {t("ranOn", {
              backend: result.backend,
              code: Number(result.exit_code),
              ms: Math.round(Number(result.duration) * 1000),
            })}
          </p>
        </>
      )}
    </Card>
  );
}
