import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { WARCParser } from "warcio";

/** Reads every WARC file to its end. */
export async function readArchive(folder) {
  const broken = [];
  let records = 0;
  for (const name of readdirSync(folder).filter((name) => name.includes(".warc"))) {
    try {
      if (!name.endsWith(".warc.gz")) throw new Error("it was never closed");
      for await (const record of new WARCParser([gunzipSync(readFileSync(join(folder, name)))])) {
        await record.readFully();
        records++;
      }
    } catch (error) {
      broken.push(`${name}: ${error.message}`);
    }
  }
  return { records, broken };
}
