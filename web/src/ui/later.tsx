import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Waiting } from "./Loaded";

const AFTER_FIRST_PAINT_MS = 3000;

type Outcome<Props> = { Component?: ComponentType<Props>; error?: unknown };

/**
 * A component that the first paint does not wait for. It is fetched soon after, so that it opens during an outage.
 * React's own `lazy` holds its spinner for 300 ms, however soon the component comes.
 */
export function later<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  meanwhile: ReactNode = <Waiting />,
) {
  let fetched: ComponentType<Props> | undefined;
  async function fetchIt() {
    try {
      fetched = await load();
      return { Component: fetched };
    } catch (error) {
      return { error };
    }
  }
  setTimeout(fetchIt, AFTER_FIRST_PAINT_MS);
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each, as a module loads
  return function Later(props: Props) {
    const [{ Component, error }, setOutcome] = useState<Outcome<Props>>({ Component: fetched });
    // Not in an effect, which would wait for the rest of the page to be drawn.
    const [fetching] = useState(() => (fetched ? null : fetchIt()));
    useEffect(() => void fetching?.then(setOutcome), [fetching]);
    if (error) throw error;
    return Component ? <Component {...props} /> : meanwhile;
  };
}
