import { ON_POSTGRES, sqlOn } from "../support/stores.ts";

const IN_SCHEMA = "relnamespace = current_schema()::regnamespace";
const OF_POSTGRES = `
  SELECT concat_ws(' ', relname, relkind, reloptions) AS line FROM pg_class WHERE ${IN_SCHEMA}
  UNION ALL SELECT concat_ws(' ', relname, attname, format_type(atttypid, atttypmod), attcollation::regcollation,
      attnotnull, attidentity, attstorage, pg_get_expr(adbin, adrelid))
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE ${IN_SCHEMA} AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT replace(pg_get_indexdef(oid), current_schema() || '.', '') FROM pg_class WHERE ${IN_SCHEMA} AND relkind = 'i'
  UNION ALL SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = current_schema()::regnamespace AND contype <> 'n'`;
const OF_SQLITE = `
  SELECT sql AS line FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
  UNION ALL SELECT 'main ' || k || ' ' || v FROM search_index_main_config
  UNION ALL SELECT 'feeds ' || k || ' ' || v FROM search_index_feeds_config`;
const FIRST_ROWS = `
  UNION ALL SELECT 'counter ' || name FROM counters
  UNION ALL SELECT 'site ' || id || ' ' || root FROM sites WHERE id <= 0`;

/** All that the migrations make, as lines without comments. */
export async function schemaOf(db) {
  const rows = await sqlOn(db, (ON_POSTGRES ? OF_POSTGRES : OF_SQLITE) + FIRST_ROWS);
  return rows.map(({ line }) => line.replace(/--.*/g, "").replace(/\s+/g, " ")).sort();
}

/** Every row of a PostgreSQL store, with where it lies and the transactions that wrote and locked it. */
export async function tuplesOf(db) {
  const relations = await sqlOn(
    db,
    `SELECT relname, relkind FROM pg_class WHERE ${IN_SCHEMA} AND relkind IN ('r', 'S')`,
  );
  const selects = relations.map(({ relname, relkind }) => {
    const facts = relkind === "r" ? "ctid, xmin, xmax, t" : "last_value, is_called";
    return `SELECT concat_ws(' ', '${relname}', ${facts}) AS line FROM ${relname} t`;
  });
  return (await sqlOn(db, `${selects.join(" UNION ALL ")} ORDER BY 1`)).map(({ line }) => line);
}
