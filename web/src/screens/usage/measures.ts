import type { Schemas } from "@/api/client";
import { money, short } from "@/ui/format";

export type Line = Schemas["UsageLine"];
export type Measure = "cost" | "tokens";

export const amountOf = (line: Line, measure: Measure) =>
  measure === "cost" ? line.known_cost_usd : line.usage.tokens;

export const FORMATS = { cost: money, tokens: short };

const DAY_MS = 86_400_000;

/** The last `count` days in UTC, which is how usage and budgets count them. */
export function lastDays(count: number): string[] {
  const now = Date.now();
  return Array.from({ length: count }, (_, day) =>
    new Date(now - (count - 1 - day) * DAY_MS).toISOString().slice(0, 10),
  );
}

export function hours(seconds: number): string {
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${Math.round(seconds)}s`;
  if (minutes < 60) return `${minutes}m`;
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? ` ${minutes % 60}m` : ""}`;
}
