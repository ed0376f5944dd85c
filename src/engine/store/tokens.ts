import { isoTime } from "../../core/duration.ts";
import type { Tx } from "../../db/sql.ts";
import type { Access, TokenInfo } from "../records.ts";

/** A row of `tokens`. */
interface TokenRow {
  hash: string;
  name: string;
  access: Access;
  /** For a browser's session, the hash of the token that opened it. Null for a token. */
  parentHash: string | null;
  expiresAt: number | null;
}

/** Returns false if the token's name is taken. */
export async function saveToken(tx: Tx, token: TokenRow): Promise<boolean> {
  await tx.run`DELETE FROM tokens WHERE expires_at < ${tx.now}`;
  return (
    (await tx.insert("tokens", [{ ...token, createdAt: tx.now }], "ON CONFLICT DO NOTHING RETURNING hash")).length > 0
  );
}

export function findToken(tx: Tx, hash: string): Promise<TokenRow | undefined> {
  return tx.get`SELECT * FROM tokens WHERE hash = ${hash} AND (expires_at IS NULL OR expires_at > ${tx.now})`;
}

export async function listTokens(tx: Tx): Promise<TokenInfo[]> {
  const rows = await tx.all<{ name: string; access: Access; createdAt: number }>`
    SELECT name, access, created_at FROM tokens WHERE parent_hash IS NULL ORDER BY name`;
  return rows.map((row) => ({ ...row, createdAt: isoTime(row.createdAt) }));
}

/** How many browsers are signed in under this name. */
export async function sessionsOfToken(tx: Tx, name: string): Promise<number> {
  return (await tx.all`SELECT 1 FROM tokens WHERE name = ${name} AND expires_at > ${tx.now}`).length;
}

/** Deletes a token and its sessions, which share its name. Returns false if there is no such token. */
export async function revokeToken(tx: Tx, name: string): Promise<boolean> {
  return (await tx.runAndCount`DELETE FROM tokens WHERE name = ${name}`) > 0;
}

export async function endSession(tx: Tx, hash: string): Promise<void> {
  await tx.run`DELETE FROM tokens WHERE hash = ${hash} AND parent_hash IS NOT NULL`;
}
