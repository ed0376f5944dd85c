import { expect, test } from "vitest";
import { type Phrase, parseQuery, QUERY_LIMITS } from "../../../src/search/policy/query.ts";
import { MAX_WORD_LENGTH } from "../../../src/search/policy/word-kinds.ts";

const show = ({ terms, prefix }: Phrase) => terms.join(" ") + (prefix ? "*" : "");

test.each<[query: string, clauses: string[], excluded?: string[]]>([
  ["", []],
  ['- * "" !?', []],
  ["Base  backup base", ["base", "backup"]],
  ['"base backup" “hot standby” «log file» „write ahead“', ["base backup", "hot standby", "log file", "write ahead"]],
  ['take "base backup', ["take", "base backup"]],
  ["pg_basebackup foo.bar x-ray", ["pg =_basebackup|pg basebackup", "foo =.bar|foo bar", "x", "ray"]],
  ["--verbose a - b", ["=--verbose|verbose", "a", "b"]],
  ["python -m venv -C++", ["python", "=-m", "venv"], ["=c++"]],
  ['backup -dump -"hot standby" -wal*', ["backup"], ["dump", "hot standby", "wal*"]],
  ['"read"-only', ["read", "=-only|only"]],
  ['back* pg_base* "hot stand"*', ["back*", "pg =_base*|pg base*", "hot stand*"]],
  ['a b OR "c d" OR e f', ["a", "b|c d|e", "f"]],
  ["a or b", ["a", "or", "b"]],
  ["Portland OR", ["portland", "or"]],
  ["a OR -bb c", ["a", "c"], ["bb"]],
  ["site: site:[", ["site"]],
  ["安装，配置", ["安 装", "配 置"]],
])("reads %j", (text, clauses, excluded = []) => {
  const query = parseQuery(text);
  expect(query.clauses.map(({ phrases }) => phrases.map(show).join("|"))).toEqual(clauses);
  expect(query.excluded.map(show)).toEqual(excluded);
  expect(query.sites).toEqual([]);
});

test.each([
  ["site:Example.COM", "example.com", ""],
  ["SITE:example.com/Docs/", "example.com", "/Docs"],
  ["site:https://example.com:8443/docs?page=2", "example.com:8443", "/docs"],
  ["site:localhost:8080", "localhost:8080", ""],
  ["site:example.com:443", "example.com", ""],
  ["site:[::1]:8080", "[::1]:8080", ""],
  ["site:*.example.com.", "example.com", ""],
  ['site:"example.com"', "example.com", ""],
  ["site:bücher.example/é", "xn--bcher-kva.example", "/%C3%A9"],
])("reads the filter %s", (text, host, path) => {
  expect(parseQuery(text)).toEqual({ clauses: [], excluded: [], sites: [{ host, path }] });
});

test("ignores what goes past its limits", () => {
  const words = Array.from({ length: 10_000 }, (_, n) => `w${n}`).join(" ");
  expect(parseQuery(words).clauses).toHaveLength(QUERY_LIMITS.tokens);
  expect(parseQuery(`"${words}"`).clauses[0].phrases[0].terms).toHaveLength(QUERY_LIMITS.phraseTerms);
  expect(parseQuery("x".repeat(1e6)).clauses[0].phrases[0].terms[0]).toHaveLength(MAX_WORD_LENGTH);
});

test("a query that is too long is not cut inside a character", () => {
  const { clauses } = parseQuery(`${" ".repeat(QUERY_LIMITS.characters - 6)}river𐐀`, "all");
  expect(clauses.map(({ text }) => text)).toEqual(["river"]);
});

test("NUL, which PostgreSQL cannot take, separates words like a space", () => {
  expect(parseQuery("river\0 bank", "all").clauses.map(({ text }) => text)).toEqual(["river", "bank"]);
});
