import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { inputFor } from "../../fuzz/mutate.js";
import { TARGETS } from "../../fuzz/targets/index.js";
import { trial } from "../../fuzz/trial.js";

async function faultsOf(target) {
  const faults = [];
  for (let index = 0; index < 50; index++) {
    const { fault } = await trial(target, inputFor(target, { seed: 1, index, grownBytes: 400 }));
    if (fault) faults.push({ index, ...fault });
  }
  return faults;
}

test.for(Object.keys(TARGETS))("%s reads its samples, and survives damage to them", async (name) => {
  const target = TARGETS[name];
  for (const sample of target.samples) await target.check(await target.read(Buffer.from(sample)), Buffer.from(sample));
  expect(await faultsOf(target)).toEqual([]);
});

test.for([
  ["undocumented SyntaxError", { read: JSON.parse, check() {} }],
  ["broken invariant", { read: String, check: (text) => assert(text.endsWith("}")) }],
])("the fuzzer reports this, the same way each time: %s", async ([kind, parser]) => {
  const target = { name: "frail", samples: ['{"a": [1]}'], ...parser };
  const faults = await faultsOf(target);
  expect(faults[0].kind).toContain(kind);
  expect(await faultsOf(target)).toEqual(faults);
});
