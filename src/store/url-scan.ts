import type { Tx } from "./sql.ts";
import { UrlBook } from "./url-book.ts";
import { URL_COLUMNS, type UrlRow } from "./url-rows.ts";

const ROWS_AT_ONCE = 5000;

/** Offers every URL of these sites to `change`, in bounded memory. */
export async function editUrlsOfSites(
  tx: Tx,
  siteIds: number[],
  change: (row: UrlRow) => Partial<UrlRow> | null,
): Promise<void> {
  let after = siteIds.length > 0 ? 0 : undefined;
  while (after !== undefined) {
    const rows: UrlRow[] = await tx.all`
      SELECT ${URL_COLUMNS} FROM urls WHERE id > ${after} AND site_id IN ${siteIds} ORDER BY id LIMIT ${ROWS_AT_ONCE}`;
    const book = new UrlBook(tx);
    for (const row of rows) {
      const changes = change(row);
      if (changes) book.edit(book.adopt(row), changes);
    }
    await book.save();
    after = rows.at(-1)?.id;
  }
}
