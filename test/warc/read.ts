import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { WARCParser } from "warcio";

const digestOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

export const filesIn = (folder, ending = ".warc.gz") =>
  readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => join(folder, name));

export const rawText = (folder) =>
  filesIn(folder)
    .map((file) => gunzipSync(readFileSync(file)).toString("latin1"))
    .join("");

/** The exchanges in a folder as warcio reads them, once each file's form and digests have been checked. */
export async function exchangesIn(folder) {
  const exchanges = [];
  for (const file of filesIn(folder)) {
    const bytes = readFileSync(file);
    const [info, ...records] = await recordsOf(bytes);
    expect(info.fields["warc-type"]).toBe("warcinfo");
    expect(join(folder, info.fields["warc-filename"])).toBe(file);
    for (let at = 0; at < records.length; at += 2) {
      const [request, { fields, block, offset }] = [records[at], records[at + 1]];
      expect(request.fields).toMatchObject({ "warc-type": "request", "warc-concurrent-to": fields["warc-record-id"] });
      expect(fields["warc-warcinfo-id"]).toBe(info.fields["warc-record-id"]);
      const bodyAt = block.indexOf("\r\n\r\n") + 4;
      const [type, payload] = [fields["warc-type"], block.subarray(bodyAt)];
      if (type === "response") expect(fields["warc-payload-digest"]).toBe(digestOf(payload));
      exchanges.push({
        type,
        fields,
        payload,
        path: new URL(fields["warc-target-uri"]).pathname,
        request: request.block.toString("latin1"),
        head: block.toString("latin1", 0, bodyAt),
        /** As a replay tool gets it: by seeking to the record, and undoing its encodings. */
        replay: async () => (await WARCParser.parse([bytes.subarray(offset)])).contentText(),
      });
    }
  }
  return exchanges;
}

async function recordsOf(bytes) {
  gunzipSync(bytes);
  const records = [];
  const parser = new WARCParser([bytes], { parseHttp: false });
  for await (const record of parser) {
    const { offset } = parser;
    const block = Buffer.from(await record.readFully());
    const fields = Object.fromEntries(
      [...record.warcHeaders.headers].map(([name, value]) => [name.toLowerCase(), value]),
    );
    expect(record.warcHeaders.statusline).toBe("WARC/1.1");
    expect(fields["warc-block-digest"]).toBe(digestOf(block));
    records.push({ fields, block, offset });
  }
  return records;
}
