/** Ask hands off to a follow-up, or to the reply box, by naming it in the address. */

import { useEffect, useEffectEvent, useRef } from "react";
import { useLocation } from "react-router";
import { usePlace } from "../place";

/** The place's value, and a ref for what it names. `arrive` runs each time such a link is followed. */
export function usePointing<Target extends HTMLElement>(name: string, ready: boolean, arrive: (target: Target) => void) {
  const [value] = usePlace(name);
  const [target, visit] = [useRef<Target>(null), useLocation().key];
  const onArrival = useEffectEvent(() => target.current && arrive(target.current));
  useEffect(() => {
    if (visit && value && ready) onArrival();
  }, [visit, value, ready]);
  return [value, target] as const;
}
