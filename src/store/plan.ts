import { formatDuration } from "../core/duration.ts";
import { FreshetError } from "../core/errors.ts";
import { type Plan, type PlanSettings, planOf } from "../policy/plan.ts";
import { required, type Tx } from "./sql.ts";

export async function loadPlan(tx: Tx): Promise<Plan> {
  return planOf(await loadSettings(tx));
}

/** With `merge`, what is not given stays as it was; without, it returns to its default. */
export async function savePlan(tx: Tx, given: PlanSettings, { merge }: { merge: boolean }): Promise<void> {
  if (merge && Object.keys(given).length === 0) return;
  const before = await loadSettings(tx);
  const settings = merge ? { ...before, ...given } : given;
  const plan = planOf(settings);
  if (plan.minMs >= plan.deepMs) {
    const [min, deep] = [plan.minMs, plan.deepMs].map(formatDuration);
    throw new FreshetError("usage", `The least interval (${min}) must be shorter than the deep interval (${deep}).`);
  }
  await tx.run`UPDATE plan SET settings = ${JSON.stringify(settings)}`;
  if (JSON.stringify(plan) !== JSON.stringify(planOf(before))) await outdateSchedule(tx);
}

/** Has every price and due time worked out again, the next time that anyone looks. */
export async function outdateSchedule(tx: Tx): Promise<void> {
  await tx.run`UPDATE pools SET priced_at = 0, retimed_price = NULL`;
}

async function loadSettings(tx: Tx): Promise<PlanSettings> {
  return JSON.parse(required(await tx.get<{ settings: string }>`SELECT settings FROM plan`).settings);
}
