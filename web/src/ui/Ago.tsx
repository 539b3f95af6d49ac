import { useSyncExternalStore } from "react";
import { duration, fullTime } from "./format";

const watchers = new Set<() => void>();
setInterval(() => {
  for (const watcher of watchers) watcher();
}, 1000);

function everySecond(watcher: () => void) {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

/** The time since an instant, which keeps counting. */
export function Ago({ time, suffix = " ago" }: { time: string; suffix?: string }) {
  const passed = useSyncExternalStore(everySecond, () => duration((Date.now() - Date.parse(time)) / 1000));
  return (
    <time dateTime={time} title={fullTime(time)}>
      {passed + suffix}
    </time>
  );
}
