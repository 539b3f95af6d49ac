/** Which events each view shows, and how they become rows. */

import type { Feed, TaskEvent } from "./EventWindow";

export interface Row {
  event: TaskEvent;
  /** For a tool call. */
  result?: TaskEvent;
}

export interface View extends Feed {
  label: string;
  rowsOf: (events: TaskEvent[]) => Row[];
}

// The prompt, the queue, the reply box or the comment already shows each of these.
const SHOWN_ELSEWHERE = [
  "start",
  "follow_up",
  "edit_follow_up",
  "remove_follow_up",
  "schedule",
  "due",
  "send_now",
  "edit_comment",
  "delete_comment",
];

function conversationOf(events: TaskEvent[]): Row[] {
  const rows: Row[] = [];
  const calls = new Map<unknown, Row>();
  let said: string | undefined;
  for (const event of events) {
    const { type, data } = event;
    if (type === "message" || type === "output") said = event.text?.trim();
    if (type === "tool_result") {
      const call = calls.get(data?.id);
      if (call) call.result = event;
    } else if (type === "control") {
      if (!SHOWN_ELSEWHERE.includes(`${data?.control}`))
        rows.push({ event: data?.follow_up_id ? { ...event, text: null } : event });
    } else if (type !== "report" || (event.text && !event.text.trim().endsWith(said || "\0"))) {
      const row = { event };
      rows.push(row);
      if (type === "tool_call") calls.set(data?.id, row);
    }
  }
  return rows;
}

const oneEach = (events: TaskEvent[]) => events.map((event) => ({ event }));

export const VIEWS = {
  conversation: {
    label: "Conversation",
    route: "events",
    types: [
      "prompt",
      "message",
      "output",
      "tool_call",
      "tool_result",
      "question",
      "report",
      "check",
      "review",
      "landing",
      "control",
      "note",
      "comment",
      "warning",
      "error",
    ],
    rowsOf: conversationOf,
  },
  thread: { label: "Thread", route: "thread", rowsOf: oneEach },
  logs: { label: "Logs", route: "logs", rowsOf: oneEach },
} satisfies Record<string, View>;
