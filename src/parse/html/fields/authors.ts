// Finds who wrote a page from what it shows, for pages whose metadata does not say.
import { englishMonthOf } from "../../date/names.ts";
import type { Element, Tree } from "../tree/tree.ts";
import { AUTHOR_PROPERTY } from "./field-elements.ts";
import type { PageLayout } from "./page-layout.ts";
import { holderOf, shownText } from "./shown-text.ts";

const AUTHOR_CLASS = /author|byline|user-?name|(?:^|\s)poster(?:\s|$)/i;
const NOT_THE_NAME_CLASS = /avatar|image|photo|bio|desc|date|role|job|title|label|position|social/i;
const PROFILE_LINK = /\/(?:authors?|users?|u|members?|profiles?|contributors?)\/(?!log|sign|regist)[^/?#]/i;
/** "By", and its like in other languages. A verb may come first, but not one that credits a photograph or a review. */
const BY =
  /(?:^|[|•·,–—-] |\d |(?:written|posted|published|started|submitted|authored|articles|posts|story|words|geschrieben|verfasst|écrit|publié|escrito|publicado|scritto|geschreven) )(?:by|von|par|por|di|door|av|af|przez)(?::? |:?$)|^(?:authors?|autor(?:in|a|e)?|auteur|автор|yazar|作者|著者|글쓴이) ?[:：] ?/i;
/** Far quicker to test than `BY`. */
const MAY_SAY_BY = /\b(?:by|von|p[ao]r|di|door|a[vf]|przez)\b|[:：]/i;
const OTHER_CREDIT = /(?:review|edit|check|photo|image|illustrat|translat|sponsor|power|last post|repl)\w* by/i;
/** What follows a name in a byline. */
const AFTER_NAME = / ?[|•·(,/»] ?| [-–—] | (?:on|in|at|am|le|el|il|op|updated|published|posted|last)\b| \d/i;
const NOT_A_NAME =
  /^(?:about|view|more|all|see|read|follow|share|the author|authors?|by|written|posted|log|sign|profile)\b| author$|[:?!]$/i;
/** Capitalised words, with the particles that names have. Scripts without capitals pass too. */
const PROPER_NAME =
  /^(?:(?:[\p{Lu}\p{Lo}][\p{L}\p{M}.'’-]*|van|von|der?|den|d[aiu]|l[ae]|and|und|et|y|&)(?: |$)){1,8}$/u;
const MAX_NAME = { length: 60, words: 6, elements: 30 };
const MAX_BYLINE_LENGTH = 140;
const MAX_POST_HEADER_ELEMENTS = 150;

/** The names in the page's byline, or on the first post of a thread. */
export function authorsInMarkup(layout: PageLayout, marked: Element[]): string[] {
  const own = marked.find((element) => layout.isOwn(element));
  const names = own ? namesAt(layout, own) : [];
  return names.length > 0 ? names : namesInByline(layout);
}

function namesInByline(layout: PageLayout): string[] {
  const { tree, headline } = layout.page;
  for (let at = layout.bylineStart; at < layout.bylineEnd; at++) {
    const node = tree.nodes[at] as Element | string;
    let names: string[] | null = null;
    if (typeof node !== "string") {
      if (node === headline.element || node.dropped) at = node.end - 1;
      else if (isAuthorMark(node) && layout.isOwn(node) && !isOtherCredit(tree.nodes, at))
        names = namesAt(layout, node);
    } else if (node.length > 1 && node.length <= MAX_BYLINE_LENGTH && MAY_SAY_BY.test(node) && BY.test(node.trim())) {
      const line = holderOf(tree, at);
      if (line.ownLength <= MAX_BYLINE_LENGTH && layout.isOwn(line)) names = namesAfterBy(tree.nodes, at);
    }
    if (names?.length) return names;
  }
  return [];
}

/** Whether an item of a list says near its start who wrote it. */
export function namesAuthor({ elements }: Tree, item: Element): boolean {
  return elements.slice(item.index, Math.min(item.endIndex, item.index + MAX_POST_HEADER_ELEMENTS)).some(isAuthorMark);
}

function isAuthorMark({ attributes }: Element): boolean {
  for (let attribute = attributes; attribute !== null; attribute = attribute.next) {
    const { name, value } = attribute;
    if (name === "class" && AUTHOR_CLASS.test(value) && !NOT_THE_NAME_CLASS.test(value)) return true;
    if (name === "href" && PROFILE_LINK.test(value)) return true;
    if ((name === "itemprop" || name === "property" || name === "rel") && AUTHOR_PROPERTY.test(value)) return true;
  }
  return false;
}

function isOtherCredit(nodes: Tree["nodes"], position: number): boolean {
  const before = nodes.slice(Math.max(0, position - 4), position);
  return before.some((node) => typeof node === "string" && OTHER_CREDIT.test(node.slice(-30)));
}

/** The name in a marked element, and those in like marks beside it. */
function namesAt({ page: { tree } }: PageLayout, mark: Element): string[] {
  const names = [nameIn(tree, mark)];
  for (let last = mark; names[0] && names.length < 10; ) {
    const [joiner, next] = [tree.nodes[last.end], tree.nodes[last.end + 1]];
    if (typeof joiner !== "string" || !/^\s*(?:,|&|,? ?and|und|et|y|e)\s*$/.test(joiner.slice(0, 20))) break;
    if (typeof next !== "object" || next.tag !== mark.tag || !isAuthorMark(next)) break;
    names.push(nameIn(tree, next));
    last = next;
  }
  return names.filter((name) => name !== null);
}

function nameIn(tree: Tree, mark: Element): string | null {
  if (mark.endIndex - mark.index > MAX_NAME.elements) return null;
  const inner = tree.elements.slice(mark.index + 1, mark.endIndex);
  const isName = (element: Element) =>
    element.attribute("itemprop") === "name" || /\b(?:fn|p-name)\b/.test(element.attribute("class") ?? "");
  const named = inner.find(isName);
  // A wrapper is passed over, and the mark or the line inside it is read in its turn.
  if (!named && inner.some((element) => isAuthorMark(element) || element.tag.block)) return null;
  const source = named ?? mark;
  const text = source.attribute("content") ?? firstLineOf(tree, source);
  const by = BY.exec(text);
  const name = OTHER_CREDIT.test(text) ? null : asName(by ? text.slice(by.index + by[0].length) : text);
  // A sentence may link to somebody's profile too.
  return name?.includes(" ") && !PROPER_NAME.test(name) && (mark.parent?.ownLength ?? 0) > MAX_NAME.length
    ? null
    : name;
}

function firstLineOf(tree: Tree, element: Element): string {
  const [first, second] = tree.nodes.slice(element.start + 1, Math.min(element.end, element.start + 3));
  const isLine =
    typeof first === "string" && first.trim() !== "" && typeof second === "object" && second.tag.name === "br";
  return isLine ? first.trim().slice(0, MAX_BYLINE_LENGTH) : shownText(tree, element);
}

/** The name after "By", which may be in the next element. With no mark to go by, it must look like a name. */
function namesAfterBy(nodes: Tree["nodes"], position: number): string[] {
  const text = String(nodes[position]).trim();
  const by = BY.exec(text);
  const rest = by ? text.slice(by.index + by[0].length) : "";
  const following = nodes.slice(position + 1, position + 7);
  if (OTHER_CREDIT.test(text) || (!rest && following.some((node) => typeof node !== "string" && isAuthorMark(node))))
    return [];
  const next = following.find((node): node is string => typeof node === "string" && node.trim() !== "");
  const name = asName(rest || (next?.trim().slice(0, MAX_BYLINE_LENGTH) ?? ""));
  const isHandle = !rest && !name?.includes(" ") && /\w \w/.test(text);
  return name && (isHandle || PROPER_NAME.test(name)) ? name.split(/ (?:and|und|et|&) /) : [];
}

function asName(text: string): string | null {
  const name = text.split(AFTER_NAME)[0]?.trim() ?? "";
  const isShort = name.length <= MAX_NAME.length && name.split(" ").length <= MAX_NAME.words;
  return isShort &&
    name.length > 1 &&
    /\p{L}/u.test(name) &&
    !NOT_A_NAME.test(name) &&
    !englishMonthOf(name.toLowerCase())
    ? name
    : null;
}
