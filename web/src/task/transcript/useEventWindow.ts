import { useEffect, useMemo, useSyncExternalStore } from "react";
import { useTask } from "@/api/tasks";
import { useStream } from "@/api/useStream";
import { EventWindow, type Feed } from "./EventWindow";

const CATCH_UP_MS = 400;

/** Keeps a window on a task's events fresh: with a stream if `live`, and otherwise as the task is read again. */
export function useEventWindow(key: string, feed: Feed, live: boolean) {
  const events = useMemo(() => new EventWindow(key, feed), [key, feed]);
  const slice = useSyncExternalStore(events.subscribe, () => events.slice);
  const atEnd = !!slice.events && !slice.later;
  const lastSeq = useTask(key).data?.last_seq;

  useEffect(() => {
    events.readEnd();
    return () => events.close();
  }, [events]);

  useStream(live && atEnd ? `${key} ${feed.route}` : null, () => events.path, {
    onMessage: (frame) => events.hear(frame),
  });

  useEffect(() => {
    if (live || !atEnd || !lastSeq) return;
    const timer = setInterval(() => {
      const scrolledAway = !events.following && events.isFull;
      if (scrolledAway) events.letGo();
      if (scrolledAway || events.readLater()) clearInterval(timer);
    }, 50);
    return () => clearInterval(timer);
  }, [events, live, atEnd, lastSeq]);

  // A reader at the end skips what came too fast. It is there when they scroll up.
  useEffect(() => {
    if (!slice.later) return;
    const timer = setTimeout(() => events.following && events.readEnd(), CATCH_UP_MS);
    return () => clearTimeout(timer);
  }, [events, slice.later]);

  return { events, slice };
}
