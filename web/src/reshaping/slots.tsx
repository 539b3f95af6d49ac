/** What forks, rewinds, resubmissions and variants add to the task page. */

import { Menu } from "@mantine/core";
import { Columns2, GitFork, Repeat, RotateCcw, Target } from "lucide-react";
import { DialogItem } from "@/task/menuItems";
import type { OfTask, Panel } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { later } from "@/ui/later";
import { EditGroup } from "@/variants/EditGroup";
import { Judgments } from "@/variants/Judgments";
import { Fork, Handoff } from "./Fork";
import { Resubmit } from "./Resubmit";
import { Rewind } from "./Rewind";
import { SaveObjective } from "./SaveObjective";

const Compare = later(async () => (await import("@/variants/Compare")).Compare);

const isGrouped = ({ group_id }: OfTask["task"]) => !!group_id;

export const RESHAPING_DIALOGS: Panel[] = [
  { id: "fork", title: "Fork the task", Body: Fork },
  { id: "handoff", title: "The handoff that the agent is given", Body: Handoff },
  { id: "rewind", title: "Rewind the task", Body: Rewind },
  { id: "resubmit", title: "Resubmit the task", Body: Resubmit },
  { id: "objective", title: "Save as objective", Body: SaveObjective },
  { id: "group", title: "Group of variants", Body: EditGroup },
  { id: "judge", title: "Judge the variants", Body: Judgments, applies: isGrouped },
];

export const COMPARE_PANE: Panel = { id: "compare", title: "Compare", Body: Compare, applies: isGrouped, wide: true };

export function ReshapingItems({ task }: OfTask) {
  const [creates, directs] = [may(task, "tasks:create"), may(task, "tasks:execute")];
  // A hidden question to an agent is no task of the board's.
  if (!task.key.startsWith("TA-") || !(creates || directs)) return null;
  return (
    <>
      <Menu.Divider />
      {directs && (
        <DialogItem dialog="rewind" icon={RotateCcw} refusal={task.actions.rewind}>
          Rewind…
        </DialogItem>
      )}
      {creates && (
        <>
          <DialogItem dialog="fork" icon={GitFork} refusal={task.actions.fork}>
            Fork…
          </DialogItem>
          <DialogItem dialog="resubmit" icon={Repeat}>
            Resubmit…
          </DialogItem>
          <DialogItem dialog="objective" icon={Target}>
            Save as objective…
          </DialogItem>
        </>
      )}
      {!task.group_id && may(task, "tasks:change") && (
        <DialogItem dialog="group" icon={Columns2}>
          Group with other tasks…
        </DialogItem>
      )}
    </>
  );
}
