import "./admin.css";
import { useEffect } from "preact/hooks";
import { hostStatus } from "../bridge/client";
import { Banner, Loading, phraseText, settings, settingsView, t } from "../ui";
import { Trouble } from "../ui/trouble";
import { blocks, GROUPS, type Section, sections } from "./registry";
import { route } from "./route";

export function Shell() {
  const current = sections.find(({ id }) => id === (route.value.section || "settings")) ?? sections[0];
  const title = current && t(current.title);
  useEffect(() => {
    document.title = `${title} · Tabwright`;
  }, [title]);
  return (
    <div class="admin">
      <header class="admin-side">
        <div class="brand">
          <img src="icons/icon.svg" alt="" /> Tabwright
        </div>
        <Navigation current={current} />
        <Connection />
      </header>
      {current && <Page key={current.id} section={current} />}
    </div>
  );
}

function Navigation({ current }: { current?: Section }) {
  const groups = GROUPS.filter((group) => sections.some((section) => section.group === group));
  return (
    <nav aria-label={t("adminSections")}>
      {groups.map((group) => (
        <div key={group} class="nav-group">
          <div class="nav-title">{t(`group_${group}`)}</div>
          {sections
            .filter((section) => section.group === group)
            .map(({ id, title, icon: Icon }) => (
              <a key={id} href={`#${id}`} aria-current={id === current?.id ? "page" : undefined}>
                <Icon /> {t(title)}
              </a>
            ))}
        </div>
      ))}
    </nav>
  );
}

function Connection() {
  const status = hostStatus.value;
  return (
    <div class="connection hint" data-state={status.state}>
      {status.state === "connected" ? t("hostConnected", { version: status.version }) : t("hostNotConnected")}
    </div>
  );
}

function Page({ section }: { section: Section }) {
  const { state } = hostStatus.value;
  const isReady = section.standalone || (state === "connected" && settings.value);
  const isLoading = state === "connecting" || (state === "connected" && !settingsView.value);
  const views = [section.view, ...blocks.filter((block) => block.section === section.id).map(({ view }) => view)];
  return (
    <main data-section={section.id}>
      <div>
        <h1>{t(section.title)}</h1>
        {section.description && <p class="lede">{t(section.description)}</p>}
      </div>
      <Trouble />
      {settingsView.value?.warnings.map((warning) => (
        <Banner key={phraseText(warning)} tone="warning">
          {phraseText(warning)}
        </Banner>
      ))}
      {isReady ? views.map((View, index) => View && <View key={index} />) : isLoading && <Loading />}
    </main>
  );
}
