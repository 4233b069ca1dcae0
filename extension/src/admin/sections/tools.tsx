import { Wrench } from "lucide-preact";
import { askHost } from "../../bridge/client";
import { Card, Loaded, SwitchSetting, t, useLoad } from "../../ui";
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
  const tools = useLoad((abort) => askHost("settings.tools", {}, abort));
  return (
    <Loaded from={tools}>
      {(all) =>
        EFFECTS.filter((effect) => all.some((tool) => tool.effect === effect)).map((effect) => (
          <Card key={effect} title={t(`effect_${effect}`)}>
            <ul class="list tool-switches">
              {all
                .filter((tool) => tool.effect === effect)
                .map(({ name, description }) => (
                  <li key={name}>
                    <SwitchSetting
                      path={`tools.${name}.enabled`}
                      fallback
                      label={name}
                      hint={<bdi>{description}</bdi>}
                    />
                  </li>
                ))}
            </ul>
          </Card>
        ))
      }
    </Loaded>
  );
}
