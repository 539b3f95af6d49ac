import { Clock, Columns3, List, Pin } from "lucide-react";

export const VIEWS = [
  { path: "/board", label: "Columns", icon: Columns3, view: "awake", empty: "" },
  { path: "/board/list", label: "List", icon: List, view: "awake", empty: "Every task is here, the newest first." },
  {
    path: "/board/pinned",
    label: "Pinned",
    icon: Pin,
    view: "pinned",
    empty: "Pin a task to keep it here. Press P on a card, or swipe it right in the list.",
  },
  {
    path: "/board/snoozed",
    label: "Snoozed",
    icon: Clock,
    view: "snoozed",
    empty: "A snoozed task waits here, out of your other lists, until it returns. Press S on a card.",
  },
] as const;
