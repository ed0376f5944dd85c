import { required, type Tx } from "./sql.ts";

/**
 * Takes ids from a table's series without inserting rows. They ascend, but on PostgreSQL another transaction may get
 * some in between. The table must have had a row.
 */
export async function reserveIds(tx: Tx, table: string, count: number): Promise<number[]> {
  if (tx.dialect === "postgres") {
    const { ids } = required(
      await tx.get<{ ids: string }>`
        SELECT string_agg(nextval((SELECT pg_get_serial_sequence(${table}, 'id')::regclass))::text, ',') AS ids
        FROM generate_series(1, ${count})`,
    );
    return ids.split(",").map(Number);
  }
  const { seq } = required(
    await tx.get<{ seq: number }>`UPDATE sqlite_sequence SET seq = seq + ${count} WHERE name = ${table} RETURNING seq`,
  );
  const ids: number[] = [];
  for (let id = seq - count + 1; id <= seq; id++) ids.push(id);
  return ids;
}
