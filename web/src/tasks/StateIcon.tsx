import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleDotDashed,
  CircleHelp,
  CirclePause,
  CircleStop,
  Clock,
  Contrast,
  type LucideIcon,
  RefreshCw,
} from "lucide-react";
import type { Card, Column } from "@/api/tasks";
import { spoken } from "@/ui/format";

type Look = [LucideIcon, color: string];

const COLUMN_LOOKS: Record<Column, Look> = {
  todo: [Circle, "gray"],
  in_progress: [Contrast, "yellow"],
  in_review: [CircleDot, "green"],
  done: [CircleCheck, "indigo"],
};

const STATE_LOOKS: Record<Card["state"], Look> = {
  idle: COLUMN_LOOKS.todo,
  staged: [CircleDotDashed, "gray"],
  queued: [CircleDashed, "gray"],
  awaiting_approval: [CircleHelp, "orange"],
  running: COLUMN_LOOKS.in_progress,
  pausing: [CirclePause, "gray"],
  paused: [CirclePause, "gray"],
  stopping: [CircleStop, "gray"],
  recovering: [RefreshCw, "orange"],
  waiting: [Clock, "blue"],
  completed: COLUMN_LOOKS.in_review,
  failed: [CircleAlert, "red"],
  interrupted: [CircleStop, "gray"],
};

export const STATES = Object.keys(STATE_LOOKS) as Card["state"][];

const shade = (color: string) => `var(--mantine-color-${color}-${color === "gray" ? 6 : 7})`;

export function ColumnIcon({ column }: { column: Column }) {
  const [Icon, color] = COLUMN_LOOKS[column];
  return <Icon color={shade(color)} />;
}

export function StateIcon({ task: { column, state } }: { task: Pick<Card, "column" | "state"> }) {
  const [Icon, color] = column === "done" ? COLUMN_LOOKS.done : STATE_LOOKS[state];
  return <Icon color={shade(color)} role="img" aria-label={spoken(column === "done" ? column : state)} />;
}
