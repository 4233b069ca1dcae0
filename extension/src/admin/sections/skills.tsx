import { BookOpen, Trash2, Upload } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { HostCalls } from "../../protocol";
import {
  Badge,
  Banner,
  Button,
  Card,
  confirmAction,
  Empty,
  Field,
  IconButton,
  Loaded,
  phraseText,
  t,
  toast,
  toastError,
  useAction,
} from "../../ui";
import { useLiveLoad } from "../live";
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

type Source = HostCalls["skills.add"]["call"];

/** Whether it was installed: the user may prefer to keep one of the same name. */
async function install(source: Source): Promise<boolean> {
  const { name, is_installed } = await askHost("skills.add", source);
  if (!is_installed) {
    return (await confirmAction(t("replaceSkill", { name }), t("replaceIt"))) && install({ ...source, replace: true });
  }
  toast(t("skillInstalled", { name }));
  return true;
}

function AddSkill({ onAdded }: { onAdded(): void }) {
  const [path, setPath] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const add = useAction(async (source: Source) => {
    if ((await install(source)) && source.path) setPath("");
    onAdded();
  });
  function onSubmit(event: Event) {
    event.preventDefault();
    const typed = (event.currentTarget as HTMLFormElement).querySelector("input")?.value.trim();
    if (typed && !add.busy) void add.run({ path: typed });
  }
  async function onPick({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    for (const file of input.files ?? [])
      await add.run({ archive: new Uint8Array(await file.arrayBuffer()).toBase64() });
    input.value = "";
  }
  return (
    <Card title={t("addSkill")}>
      <Field name="skill-path" label={t("skillPath")} error={add.error}>
        {(attributes) => (
          <form class="row nowrap" onSubmit={onSubmit}>
            <input
              {...attributes}
              class="input code"
              dir="ltr"
              placeholder="~/skills/my-skill"
              value={path}
              onInput={(event) => setPath(event.currentTarget.value)}
            />
            <Button name="add-skill" type="submit" busy={add.busy}>
              {t("add")}
            </Button>
          </form>
        )}
      </Field>
      <div class="row">
        <Button name="upload-skill" icon={Upload} idle={add.busy} onClick={() => picker.current?.click()}>
          {t("uploadZip")}
        </Button>
        <input ref={picker} type="file" accept=".zip" hidden onChange={onPick} />
      </div>
    </Card>
  );
}

function Skills() {
  const view = useLiveLoad((abort) => askHost("skills.list", {}, abort));
  const remove = async (name: string) =>
    (await confirmAction(t("deleteNamed", { name }))) &&
    askHost("skills.remove", { name }).then(view.reload, toastError);
  const deleteButton = (name: string) => (
    <IconButton name="delete-skill" icon={Trash2} label={t("delete")} onClick={() => remove(name)} />
  );
  return (
    <>
      <AddSkill onAdded={view.reload} />
      <Loaded from={view}>
        {({ skills, problems }) => (
          <>
            {Object.entries(problems).map(([folder, problem]) => (
              <Card key={folder} title={folder} actions={deleteButton(folder)}>
                <Banner tone="danger">{phraseText(problem)}</Banner>
              </Card>
            ))}
            {!skills.length && <Empty icon={BookOpen} title={t("noSkills")} />}
            {skills.map(({ name, description, scripts, warnings, compatibility }) => (
              <Card key={name} title={name} description={description} actions={deleteButton(name)}>
                {compatibility && <Banner>{t("skillNeeds", { needs: compatibility })}</Banner>}
                {scripts.length > 0 && (
                  <div class="row">
                    {scripts.map((script) => (
                      <Badge key={script}>{script}</Badge>
                    ))}
                  </div>
                )}
                {warnings.map((warning) => (
                  <Banner key={phraseText(warning)} tone="warning">
                    {phraseText(warning)}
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
