import { readdirSync, readFileSync } from "node:fs";

/** The licence of each package that has a file among a bundle's `inputs`, which are paths from `root`. */
export function licencesOf(inputs, root) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+\//.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((path) => {
    const folder = new URL(path, root);
    const { name, version } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
    const files = readdirSync(folder);
    const file = files.find((file) => /^licen[cs]e/i.test(file));
    if (!file) throw new Error(`${name} cannot be bundled: it has no licence file.`);
    // The Apache License asks that a NOTICE file be passed on too.
    const texts = [file, ...files.filter((file) => /^notice/i.test(file))].map((file) =>
      readFileSync(new URL(file, folder), "utf8"),
    );
    return `Freshet includes ${name} ${version}, under this licence:\n\n${texts.join("\n")}`;
  });
  return notices.join("\n");
}
