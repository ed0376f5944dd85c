import type { Element } from "../../tree/tree.ts";

const PREFIXED =
  /(?:^|[\s-])(?:language|lang|highlight-source|highlight(?!-(?:lang|source))|src)-([\w+#]+)|\bbrush: ?([\w+#]+)/g;
const VALID_NAME = /^[a-z][\w+#.-]{0,30}$/i;
/** Says only that the code is not highlighted, or is part of a highlighter's own class name. */
const NO_LANGUAGE = /^(?:default|none|nohighlight|undefined|null|auto|wrap(?:per)?|container|block|code|lines?)$/i;
/** Without a prefix, a class name is taken for a language only if it is one of these. */
const COMMON = new Set(
  `bash c clojure console cpp csharp css dart diff dockerfile elixir erlang go graphql haskell html ini java javascript js
   json jsx julia kotlin latex lisp lua makefile markdown matlab nginx ocaml perl php powershell py python r ruby rust
   scala scss sh shell sql swift toml ts tsx typescript xml yaml yml zsh`.split(/\s+/),
);

export function isCommonLanguage(name: string): boolean {
  return COMMON.has(name.toLowerCase());
}

/** Highlighters name the language on the block, on the `<code>` in it, or on a wrapper. Empty if none of them does. */
export function languageAmong(elements: Element[]): string {
  for (const element of elements) {
    const language = statedLanguageOf(element);
    if (language !== null) return language;
  }
  for (const element of elements) {
    const language = classesOf(element).split(" ").find(isCommonLanguage) ?? element.attribute("lang");
    if (language !== null && isCommonLanguage(language)) return language;
  }
  return "";
}

function statedLanguageOf(element: Element): string | null {
  const given = element.attribute("data-language") ?? element.attribute("data-lang");
  if (given !== null && namesLanguage(given)) return given;
  const classes = classesOf(element);
  PREFIXED.lastIndex = 0;
  for (let match = PREFIXED.exec(classes); match; match = PREFIXED.exec(classes)) {
    const name = match[1] ?? match[2] ?? "";
    if (namesLanguage(name)) return name;
  }
  return null;
}

function namesLanguage(name: string): boolean {
  return VALID_NAME.test(name) && !NO_LANGUAGE.test(name);
}

function classesOf(element: Element): string {
  return element.attribute("class")?.slice(0, 300) ?? "";
}
