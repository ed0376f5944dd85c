import { readdirSync, readFileSync } from "node:fs";

/** The licence of each package that has a file among a bundle's `inputs`, which are paths from `root`. */
export function licencesOf(inputs, root) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+\//.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((path) => {
    const folder = new URL(path, root);
    const { name, version } = JSON.parse(readFileSync(new URL("package.json", folder), "utf8"));
    const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!file) throw new Error(`${name} cannot be bundled: it has no licence file.`);
    return `Freshet includes ${name} ${version}, under this licence:\n\n${readFileSync(new URL(file, folder), "utf8")}`;
  });
  return notices.join("\n");
}
