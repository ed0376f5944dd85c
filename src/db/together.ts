/**
 * Awaits steps of one transaction that do not depend on each other. On PostgreSQL, their statements share round trips.
 * Unlike `Promise.all`, it lets every step end before it throws, so that none outlives the transaction.
 */
export async function together<const Steps extends readonly unknown[]>(
  steps: Steps,
): Promise<{ -readonly [Index in keyof Steps]: Awaited<Steps[Index]> }> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
