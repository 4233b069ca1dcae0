/** CSS queries that can't spell out a secret, which a page may copy into an attribute as React does. */
import { roots } from "./dom";
import { isSecret } from "./secrets";

// A secret may equal one of these by chance, as "password" does.
const NEVER_A_COPY = /^(id|class|name|type|for|role|autocomplete|placeholder|maxlength|size)$/;
const SHORT_CHARS = 4;

type Root = Document | ShadowRoot;

/** `scope` is the element that `:scope` stands for, if any. */
export function query(root: Root, selector: string, scope?: Element): Element[] {
  const direct = () => [...(scope ?? root).querySelectorAll(selector)];
  if (!selector.includes("[")) return direct();
  const secrets = secretValues();
  const originals = secrets.size ? [...root.querySelectorAll("*")] : [];
  // From a shadow root, `:host()` reaches attributes outside it.
  const mayTell =
    root instanceof ShadowRoot ? secrets.size > 0 : originals.some((one) => copiesIn(one, secrets).length);
  if (!mayTell) return direct();

  // A copy is searched, since blanking the page's own attributes would set off its scripts.
  const copy = inertCopyOf(root);
  const copies = [...copy.querySelectorAll("*")];
  for (const [index, element] of originals.entries()) {
    for (const name of copiesIn(element, secrets)) copies[index]?.setAttribute(name, "");
  }
  const matches = new Set((scope ? copies[originals.indexOf(scope)] : copy)?.querySelectorAll(selector));
  return originals.filter((_, index) => matches.has(copies[index] as Element));
}

function secretValues(): Set<string> {
  const fields = [...roots()].flatMap((root) => [...root.querySelectorAll("input")]).filter(isSecret);
  return new Set(
    fields
      .flatMap((field) => [field.value, field.defaultValue])
      .map(unspaced)
      .filter(Boolean),
  );
}

function copiesIn(element: Element, secrets: Set<string>): string[] {
  // A short secret, such as a card's month, is part of much else by chance.
  const isChoice = element.matches("option, [type=radio], [type=checkbox]");
  const holds = (text: string, secret: string) =>
    secret.length < SHORT_CHARS ? text === secret && !isChoice : text.includes(secret);
  const isCopy = ({ name, value }: Attr) =>
    !NEVER_A_COPY.test(name) && secrets.values().some((secret) => holds(unspaced(value), secret));
  return [...element.attributes].filter(isCopy).map(({ name }) => name);
}

const unspaced = (text: string) => text.replace(/[\s-]/g, "");

/** In a document without a window, where nothing loads or runs. */
function inertCopyOf(root: Root): ParentNode {
  if (root instanceof Document) return root.cloneNode(true) as Document;
  const inert = document.implementation.createHTMLDocument();
  const copy = inert.createDocumentFragment();
  for (const child of root.children) copy.append(inert.importNode(child, true));
  return copy;
}
