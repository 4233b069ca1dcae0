// Builds the extension for Chrome and Firefox: node build/bundle.mjs [FOLDER]
// Under extension/src, NAME.entry.ts(x) becomes NAME.js (and NAME.css), and each HTML file is copied beside them.
// `import "all:./FOLDER"` imports every module of a folder. Locale files, one per area, are merged per language.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const source = path.join(root, "extension/src");
const output = path.resolve(process.argv[2] ?? path.join(root, "host/tabwright/extension"));

const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), "utf8"));
const sources = (pattern) => fs.readdirSync(source, { recursive: true }).filter((file) => pattern.test(file));

const oldest = {
  chrome: readJson(root, "manifests/extension.chrome.json").minimum_chrome_version,
  firefox: readJson(root, "manifests/extension.firefox.json").browser_specific_settings.gecko.strict_min_version,
};

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

const wholeFolders = {
  name: "whole-folders",
  setup(bundler) {
    bundler.onResolve({ filter: /^all:/ }, (wanted) => ({
      path: path.relative(root, path.join(wanted.resolveDir, wanted.path.slice("all:".length))),
      namespace: "all",
    }));
    bundler.onLoad({ filter: /./, namespace: "all" }, (folder) => {
      const resolveDir = path.join(root, folder.path);
      const modules = fs.readdirSync(resolveDir).filter((file) => /\.tsx?$/.test(file));
      return { contents: modules.map((file) => `import "./${file}";`).join("\n"), resolveDir };
    });
  },
};

function options(browser, folder) {
  return {
    absWorkingDir: root,
    bundle: true,
    format: "iife",
    target: [`chrome${oldest.chrome}`, `firefox${oldest.firefox}`],
    inject: browser === "chrome" ? [path.join(source, "older-chrome.ts")] : [],
    define: { BROWSER: JSON.stringify(browser) },
    minifySyntax: true,
    loader: { ".wasm": "file" },
    plugins: [wholeFolders],
    outdir: folder,
    logLevel: "warning",
  };
}

async function bundlePages(browser, folder) {
  const entry = /\.entry\.tsx?$/;
  const entryPoints = sources(entry).map((file) => ({
    in: path.join(source, file),
    out: path.basename(file).replace(entry, ""),
  }));
  const inPagesWorld = entryPoints.filter((one) => path.basename(path.dirname(one.in)) === "world");
  const others = entryPoints.filter((one) => !inPagesWorld.includes(one));
  await build({ ...options(browser, folder), entryPoints: others });
  await build({ ...options(browser, folder), entryPoints: inPagesWorld, inject: [] });
  for (const file of sources(/\.html$/)) fs.cpSync(path.join(source, file), path.join(folder, path.basename(file)));
}

/** Gives the script's name, which holds a hash, since Chromium would keep running a stale one. */
async function bundleBackground(browser, folder) {
  const stdin = { contents: 'import "all:./background/handlers";', resolveDir: source };
  const { outputFiles } = await build({ ...options(browser, folder), stdin, write: false });
  const script = outputFiles.find((file) => file.path.endsWith(".js"));
  const name = `background-${createHash("sha256").update(script.contents).digest("hex").slice(0, 10)}.js`;
  for (const file of outputFiles) write(file === script ? path.join(folder, name) : file.path, file.contents);
  return name;
}

function writeLocales(folder) {
  const locales = path.join(root, "extension/locales");
  for (const language of fs.readdirSync(locales)) {
    const entriesIn = (catalogue) =>
      fs
        .readdirSync(path.join(catalogue, language))
        .flatMap((file) => Object.entries(readJson(catalogue, language, file)));
    const phrases = entriesIn(path.join(root, "host/tabwright/locales"))
      .filter(([code]) => !/_(advice|terminal)$/.test(code))
      .map(([code, text]) => [`said_${code}`, text]);
    const messages = [...entriesIn(locales), ...phrases].map(([key, message]) => [key, { message }]);
    write(path.join(folder, "_locales", language, "messages.json"), JSON.stringify(Object.fromEntries(messages)));
  }
}

function writeManifest(browser, folder, script) {
  const shared = readJson(root, "manifests/extension.json");
  const own = readJson(root, `manifests/extension.${browser}.json`);
  const manifest = {
    ...shared,
    ...own,
    version: fs.readFileSync(path.join(root, "host/tabwright/__init__.py"), "utf8").match(/__version__ = "(.+)"/)[1],
    permissions: [...shared.permissions, ...(own.permissions ?? [])],
    background: browser === "chrome" ? { service_worker: script } : { scripts: [script] },
  };
  write(path.join(folder, "manifest.json"), JSON.stringify(manifest, null, 2));
}

/** By this, the host tells whether an installed copy is up to date. */
function writeFingerprint(folder) {
  const hash = createHash("sha256");
  for (const file of fs.readdirSync(folder, { recursive: true }).sort()) {
    if (fs.statSync(path.join(folder, file)).isFile()) hash.update(fs.readFileSync(path.join(folder, file)));
  }
  write(path.join(folder, "fingerprint.txt"), hash.digest("hex"));
}

for (const browser of ["chrome", "firefox"]) {
  const folder = path.join(output, browser);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.cpSync(path.join(root, "extension/static"), folder, { recursive: true });
  await bundlePages(browser, folder);
  writeLocales(folder);
  writeManifest(browser, folder, await bundleBackground(browser, folder));
  writeFingerprint(folder);
  fs.cpSync(path.join(root, `manifests/host.${browser}.json`), path.join(output, `host.${browser}.json`));
}
