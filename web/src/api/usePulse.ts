import { useThrottledCallback } from "@mantine/hooks";
import { useState } from "react";
import { queries, refresh } from "./queries";
import { useStream } from "./useStream";

// The service beats every ten seconds.
const SILENCE_MS = 15_000;

/** Keeps every query fresh. Returns whether the service answers. */
export function usePulse(): boolean {
  const [connected, setConnected] = useState(true);
  const onChange = useThrottledCallback(() => refresh("change"), 300);
  const onActivity = useThrottledCallback(() => refresh("activity"), 1000);

  useStream("pulse", () => "/pulse", {
    silenceMs: SILENCE_MS,
    onMessage(news) {
      setConnected(true);
      if (news === "change") onChange();
      if (news === "activity") onActivity();
    },
    onBreak() {
      setConnected(false);
      // A stream cannot tell a dead service from an ended session. A plain request can.
      queries.refetchQueries({ queryKey: ["get", "/service"] }, { cancelRefetch: false });
    },
  });
  return connected;
}
