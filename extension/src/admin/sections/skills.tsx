import { BookOpen, Trash2, Upload } from "lucide-preact";
import { useRef } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { HostCalls } from "../../protocol";
import {
  Badge,
  Banner,
  Button,
  Card,
  confirmAction,
  Empty,
  IconButton,
  Loaded,
  TextField,
  t,
  toastError,
  useAction,
  useLoad,
} from "../../ui";
import { addSection } from "../registry";

addSection({
  id: "skills",
  group: "extend",
  title: "skills",
  description: "skillsDescription",
  icon: BookOpen,
  order: 50,
  view: Skills,
});

function Skills() {
  const view = useLoad((abort) => askHost("skills.list", {}, abort));
  const picker = useRef<HTMLInputElement>(null);
  const add = useAction((source: HostCalls["skills.add"]["call"]) => askHost("skills.add", source).then(view.reload));
  const remove = async (name: string) =>
    (await confirmAction(t("deleteNamed", { name }))) &&
    askHost("skills.remove", { name }).then(view.reload, toastError);
  async function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    for (const file of input.files ?? [])
      await add.run({ archive: new Uint8Array(await file.arrayBuffer()).toBase64() });
    input.value = "";
  }
  return (
    <>
      <Card title={t("addSkill")}>
        <TextField
          code
          name="skill-path"
          label={t("skillPath")}
          placeholder="~/skills/my-skill"
          error={add.error}
          value=""
          onChange={(path) => path && add.run({ path })}
        />
        <div class="row">
          <Button icon={Upload} busy={add.busy} onClick={() => picker.current?.click()}>
            {t("uploadZip")}
          </Button>
          <input ref={picker} type="file" accept=".zip" hidden onChange={onPick} />
        </div>
      </Card>
      <Loaded from={view}>
        {({ skills, problems }) => (
          <>
            {problems.map((problem) => (
              <Banner key={problem} tone="danger">
                {problem}
              </Banner>
            ))}
            {!skills.length && <Empty icon={BookOpen} title={t("noSkills")} />}
            {skills.map(({ name, description, scripts, warnings }) => (
              <Card
                key={name}
                title={name}
                description={description}
                actions={<IconButton icon={Trash2} label={t("delete")} onClick={() => remove(name)} />}
              >
                {scripts.length > 0 && (
                  <div class="row">
                    {scripts.map((script) => (
                      <Badge key={script}>{script}</Badge>
                    ))}
                  </div>
                )}
                {warnings.map((warning) => (
                  <Banner key={warning} tone="warning">
                    {warning}
                  </Banner>
                ))}
              </Card>
            ))}
          </>
        )}
      </Loaded>
    </>
  );
}
