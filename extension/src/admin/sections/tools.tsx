import { Wrench } from "lucide-preact";
import { askHost } from "../../bridge/client";
import type { ToolSwitch } from "../../protocol";
import { Banner, Card, hasText, Loaded, phraseText, SwitchSetting, t } from "../../ui";
import { useLiveLoad } from "../live";
import { addSection } from "../registry";

const EFFECTS = ["reads", "acts", "writes_files", "runs_command", "none"];

addSection({
  id: "tools",
  group: "agent",
  title: "tools",
  description: "toolsDescription",
  icon: Wrench,
  order: 10,
  view: Tools,
});

function Tools() {
  const view = useLiveLoad((abort) => askHost("settings.tools", {}, abort));
  return (
    <Loaded from={view}>
      {({ tools, missing }) => (
        <>
          {EFFECTS.map((effect) => (
            <Switches key={effect} effect={effect} tools={tools.filter((tool) => tool.effect === effect)} />
          ))}
          {missing.map((line) => (
            <Banner key={phraseText(line)} tone="warning">
              {phraseText(line)}
            </Banner>
          ))}
        </>
      )}
    </Loaded>
  );
}

function Switches({ effect, tools }: { effect: string; tools: ToolSwitch[] }) {
  if (!tools.length) return null;
  return (
    <Card title={t(`effect_${effect}`)}>
      <ul class="list tool-switches">
        {tools.map(({ name, description, enabled }) => (
          <li key={name}>
            <SwitchSetting
              path={`tools.${name}.enabled`}
              fallback={enabled}
              label={name}
              hint={hasText(`about_${name}`) ? t(`about_${name}`) : <bdi>{description}</bdi>}
            />
          </li>
        ))}
      </ul>
    </Card>
  );
}
