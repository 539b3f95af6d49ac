import { Badge } from "@mantine/core";
import { Eye } from "lucide-react";
import type { Card, Task } from "@/api/tasks";
import { isTile } from "@/tasks/allowed";

export function ViewOnlyBadge() {
  return (
    <Badge color="gray" leftSection={<Eye />}>
      View only
    </Badge>
  );
}

/** A shared task is view only too, to someone whose role lets them do no more. */
export function SharingBadge({ task }: { task: Card | Task }) {
  return (task.sharing === "view_only" || isTile(task)) && <ViewOnlyBadge />;
}
