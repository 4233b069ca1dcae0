import { computed, signal } from "@preact/signals";

const hash = signal(location.hash);
addEventListener("hashchange", () => {
  hash.value = location.hash;
});

/** `#files?path=a.txt` is the section `files`, with the parameter `path`. */
export const route = computed(() => {
  const [section, ...query] = hash.value.slice(1).split("?");
  return { section, parameters: new URLSearchParams(query.join("?")) };
});
