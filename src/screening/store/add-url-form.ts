// The state that protects the Add URL form, which all servers on a store share: the key that signs its challenges, the
// challenges that have been used, and the clients that have flooded it.
import { randomBytes } from "node:crypto";
import { required, type Tx } from "../../db/sql.ts";

export async function challengeKey(tx: Tx): Promise<string> {
  return required(
    await tx.get<{ challengeKey: string }>`
      UPDATE instance SET challenge_key = coalesce(challenge_key, ${randomBytes(32).toString("base64url")}) RETURNING challenge_key`,
  ).challengeKey;
}

/** Marks a challenge as used. Returns false if it was used before. */
export async function spendChallenge(tx: Tx, id: string, expiresAt: number): Promise<boolean> {
  return (await tx.runAndCount`INSERT INTO spent_challenges VALUES (${id}, ${expiresAt}) ON CONFLICT DO NOTHING`) > 0;
}

export async function noteFlood(tx: Tx, client: string, evidence: string): Promise<void> {
  await tx.upsert("floods", "client", [{ client, evidence, at: tx.now }]);
}
