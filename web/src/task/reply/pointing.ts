/** Ask hands off to a follow-up, or to the reply box, by naming it in the address. */

import { useEffect, useEffectEvent, useRef } from "react";
import { useLocation } from "react-router";
import { usePlace } from "../place";

/** A ref for what the place names. `arrive` runs, outside any render, each time such a link is followed. */
export function usePointing<Target extends HTMLElement>(name: string, ready: boolean, arrive: () => void) {
  const [[value], visit] = [usePlace(name), useLocation().key];
  const onArrival = useEffectEvent(arrive);
  useEffect(() => {
    if (visit && value && ready) queueMicrotask(() => onArrival());
  }, [visit, value, ready]);
  return useRef<Target>(null);
}
