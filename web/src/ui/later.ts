import { type ComponentType, createElement, lazy, useState } from "react";

const AFTER_FIRST_PAINT_MS = 3000;

/** A component that the first paint does not wait for. It is fetched soon after, so that it opens during an outage. */
export function later<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let best: ComponentType<Props> = lazy(fetchIt);
  async function fetchIt() {
    // React holds a spinner for 300 ms, and `lazy` shows one even for what has been fetched.
    best = await load();
    return { default: best };
  }
  setTimeout(() => fetchIt().catch(() => {}), AFTER_FIRST_PAINT_MS);
  // biome-ignore lint/correctness/noComponentHookFactories: it is called once for each, as a module loads
  return function Later(props: Props) {
    const [Component] = useState(() => best);
    return createElement(Component, props);
  };
}
