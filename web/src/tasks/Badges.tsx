import { Badge } from "@mantine/core";
import type { Card, Task } from "@/api/tasks";
import { SharingBadge } from "@/sharing/SharingBadge";
import { nearTime, spoken } from "@/ui/format";

type Label = [text: string, color: string];

const STATE_LABELS: Partial<Record<Card["state"], Label>> = {
  staged: ["Staged", "gray"],
  queued: ["Queued", "gray"],
  awaiting_approval: ["Needs approval", "orange"],
  pausing: ["Pausing", "gray"],
  paused: ["Paused", "gray"],
  stopping: ["Stopping", "gray"],
  recovering: ["Recovering", "orange"],
  waiting: ["Waiting", "blue"],
  failed: ["Failed", "red"],
  interrupted: ["Interrupted", "gray"],
};

function standing({ state, hold, asking, waiting_until, blocked_by }: Card | Task): Label | undefined {
  if (hold && state !== "stopping") return [`Held: ${spoken(hold).toLowerCase()}`, "red"];
  if (asking) return ["Has a question", "orange"];
  if (state === "waiting" && waiting_until) return [`Waiting until ${nearTime(waiting_until)}`, "blue"];
  return state === "waiting" && blocked_by.length > 0 ? undefined : STATE_LABELS[state];
}

/** What sets a task apart from the others in its column. */
export function labelsOf(task: Card | Task): Label[] {
  if (task.column === "done") return [];
  const labels: (Label | false | undefined)[] = [
    standing(task),
    task.blocked_by.length > 0 && [`Blocked by ${task.blocked_by.join(", ")}`, "gray"],
    task.has_revision_note && ["Has a revision note", "violet"],
  ];
  return labels.filter((label) => !!label);
}

export function Badges({ task }: { task: Card | Task }) {
  const labels = labelsOf(task).map(([text, color]) => (
    <Badge key={text} color={color} title={task.reason ?? undefined}>
      {text}
    </Badge>
  ));
  return (
    <>
      {labels}
      <SharingBadge task={task} />
    </>
  );
}
