import { INSIDE_PANES } from "@/inside/slots";
import { COMPARE_PANE } from "@/reshaping/slots";
import { short } from "@/ui/format";
import { later } from "@/ui/later";
import { Conversation, Logs, Thread } from "../Conversation";
import { Runs } from "../Runs";
import type { Panel } from "./types";

const Changes = later(async () => (await import("../diff/Changes")).Changes);

/** The tabs of the main area. A body is the child of a flex column, and scrolls by itself. */
export const PANES: Panel[] = [
  { id: "conversation", title: "Conversation", Body: Conversation },
  {
    id: "changes",
    title: "Changes",
    Body: Changes,
    wide: true,
    note: (task) => task.changed_files > 0 && short(task.changed_files),
  },
  COMPARE_PANE,
  { id: "thread", title: "Thread", Body: Thread },
  { id: "logs", title: "Logs", Body: Logs },
  { id: "runs", title: "Runs", Body: Runs },
  ...INSIDE_PANES,
];
