import { INSIDE_PANES } from "@/inside/slots";
import { COMPARE_PANE } from "@/reshaping/slots";
import { short } from "@/ui/format";
import { later } from "@/ui/later";
import { Conversation, Logs, Thread } from "../Conversation";
import { Runs } from "../Runs";
import type { Panel } from "./types";

const Changes = later(async () => (await import("../diff/Changes")).Changes);
const SideChat = later(async () => (await import("@/ask/SideChat")).SideChat);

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
  { id: "side-chat", title: "Side chat", Body: SideChat, applies: ({ key }) => key.startsWith("TA-") },
  ...INSIDE_PANES,
];
