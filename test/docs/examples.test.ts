import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../../src/engine/config-file.ts";
import { parseRobots } from "../../src/index.ts";
import { scratchFolder } from "../support/stores.ts";
import { NOT_RUN, SETTINGS } from "./examples.ts";
import { PAGES } from "./manual.ts";
import { MISSING_PROGRAMS, sandbox } from "./sandbox.ts";

/** It will do for a token, a password and a webhook's secret. */
const SECRET = `whsec_${btoa("x".repeat(32))}`;

/** Each throws if a block is wrong. */
const CHECKS = {
  async yaml(code) {
    const file = join(scratchFolder(), "freshet.yaml");
    writeFileSync(file, code);
    const variables = (code.match(/(?<=\$\{)\w+/g) ?? []).map((name) => [name, SECRET]);
    expect(await readConfigFile(file, Object.fromEntries(variables))).not.toEqual({});
  },
  json(code) {
    for (const value of code.split(/\n(?=\{)/)) JSON.parse(value);
  },
  robots(code) {
    const robots = parseRobots(Buffer.from(code));
    const restrains = (agent) => !robots.allows("https://example.com/", agent) || robots.crawlDelayMs(agent) > 0;
    expect(["Freshetbot", "Otherbot"].map(restrains)).toEqual([true, false]);
  },
};

/** Each gives the lines of script that run a block, which has been saved as `file`. */
const SCRIPTS = {
  // `freshet` itself puts a command that does not end in the background, and waits until it is ready.
  sh: ({ code }) => code.replace(/(freshet .*?) &(?= *(#.*)?$)/gm, "$1"),
  console: ({ code }) => code.match(/(?<=^\$ ).*/gm).join("\n"),
  js: ({ file }, { jsUntil }) => `${jsUntil ? `start '${jsUntil}' ` : ""}node --import "$ON_LOOPBACK" ${file}`,
};

const isExcused = (path, { code }) => Object.keys(NOT_RUN[path] ?? {}).some((text) => code.includes(text));
const EXAMPLES = PAGES.map(({ path, blocks }) => ({ path, blocks: blocks.filter((block) => !isExcused(path, block)) }));

test("every block is run, checked, or listed in examples.ts with a reason; and nothing there is out of date", () => {
  const blocks = EXAMPLES.flatMap(({ blocks }) => blocks);
  expect(blocks.filter(({ language }) => !(language in CHECKS || language in SCRIPTS))).toEqual([]);
  const blocksOf = (path) => PAGES.find((page) => page.path === path)?.blocks ?? [];
  for (const [path, reasons] of Object.entries(NOT_RUN)) {
    for (const text of Object.keys(reasons))
      expect(
        blocksOf(path).filter(({ code }) => code.includes(text)),
        `${path}: ${text}`,
      ).toHaveLength(1);
  }
  const withScripts = EXAMPLES.filter(({ blocks }) => blocks.some(({ language }) => language in SCRIPTS));
  expect(withScripts.map(({ path }) => path)).toEqual(expect.arrayContaining(Object.keys(SETTINGS)));
});

test.for(EXAMPLES.flatMap(({ blocks }) => blocks.filter(({ language }) => language in CHECKS)))(
  "the $language at $place is valid",
  ({ language, code }) => CHECKS[language](code),
);

test.for(EXAMPLES.filter(({ blocks }) => blocks.some(({ language }) => language in SCRIPTS)))(
  "the examples of $path work",
  async ({ path, blocks }, { skip }) => {
    skip(MISSING_PROGRAMS.length > 0 && !process.env.FRESHET_TEST_NO_SKIPS, `It needs ${MISSING_PROGRAMS}`);
    const settings = SETTINGS[path] ?? {};
    const { files = {}, before = "", after = "", saves = {}, jsBefore = "", prints = [] } = settings;
    const { localize, write, run } = await sandbox();
    for (const [name, text] of Object.entries(files)) write(name, localize(text));
    const steps = blocks.map(({ place, language, code }, index) => {
      const file = `block-${index}.mjs`;
      // json is data, whose addresses are not fetched.
      write(file, language === "json" ? code : localize(language === "js" ? `${jsBefore}\n${code}` : code));
      const savedAs = code.startsWith("# freshet.yaml\n") ? "freshet.yaml" : saves[language];
      const script = savedAs ? `cp ${file} ${savedAs}` : (SCRIPTS[language]?.({ code, file }, settings) ?? "");
      return `echo '--- ${place}'\n${script}`;
    });

    const { code, output } = await run([before, ...steps, after].join("\n"));
    expect(code, output).toBe(0);
    for (const pattern of prints) expect(output).toMatch(pattern);
    for (const { code } of blocks.filter(({ language }) => language === "console")) {
      for (const shown of code.split(/^\$ .*\n/m)) expect(output).toContain(shown);
    }
  },
);
