import { useDocumentVisibility } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import { API } from "./client";

const RETRY_MS = 500;

interface Handlers {
  onMessage: (data: string) => void;
  onBreak?: () => void;
  /** A stream that says nothing for this long counts as broken. */
  silenceMs?: number;
}

/**
 * Follows a stream of server-sent events while `name` is not null, and starts afresh when it changes.
 *
 * `path` is asked again at each reconnection, so it can carry a cursor. A hidden tab lets go of the stream, since a
 * browser gives all its tabs together six connections to a host.
 */
export function useStream(name: string | null, path: () => string, { onMessage, onBreak, silenceMs }: Handlers) {
  const visible = useDocumentVisibility() === "visible";
  const address = useEffectEvent(() => API + path());
  const hear = useEffectEvent(onMessage);
  const tellBroken = useEffectEvent(() => onBreak?.());

  useEffect(() => {
    if (name === null || !visible) return;
    let source: EventSource;
    let timer: number | undefined;

    function after(delay: number | undefined, action: () => void) {
      clearTimeout(timer);
      if (delay) timer = setTimeout(action, delay);
    }
    // EventSource gives up for good on an error status, such as a proxy's while the service restarts.
    function reconnect() {
      source.close();
      tellBroken();
      after(RETRY_MS, connect);
    }
    function connect() {
      source = new EventSource(address());
      source.onerror = reconnect;
      source.onmessage = (event) => {
        after(silenceMs, reconnect);
        hear(event.data);
      };
      after(silenceMs, reconnect);
    }

    connect();
    return () => {
      clearTimeout(timer);
      source.close();
    };
  }, [name, visible, silenceMs]);
}
