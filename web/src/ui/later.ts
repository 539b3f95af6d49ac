import { type ComponentType, lazy } from "react";

const AFTER_FIRST_PAINT_MS = 3000;

/** A component that the first paint does not wait for. It is fetched soon after, so that it opens during an outage. */
export function later<Props>(load: () => Promise<ComponentType<Props>>) {
  setTimeout(() => load().catch(() => {}), AFTER_FIRST_PAINT_MS);
  return lazy(async () => ({ default: await load() }));
}
