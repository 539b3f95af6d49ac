/** The rows of Details that change the task. */

import { useAssignees } from "@/api/directory";
import { may } from "@/tasks/allowed";
import { COLUMN_NAMES, COLUMNS, PRIORITIES } from "@/tasks/columns";
import { ColumnIcon } from "@/tasks/StateIcon";
import { useMoveTo } from "@/tasks/TaskMenu";
import { Face } from "@/ui/Face";
import { Choice } from "../Choice";
import { useEdit } from "../editing";
import type { OfTask } from "../slots/types";
import { Detail } from "./Detail";

const STATUSES = COLUMNS.map((value) => ({ value, label: COLUMN_NAMES[value], icon: <ColumnIcon column={value} /> }));

export function StatusRow({ task }: OfTask) {
  const move = useMoveTo();
  return (
    <Detail label="Status">
      <Choice
        label="Status"
        value={task.column}
        options={STATUSES}
        disabled={!may(task, "tasks:change")}
        onChange={(column) => move([task], column)}
      />
    </Detail>
  );
}

export function PriorityRow({ task }: OfTask) {
  const { mutate } = useEdit(task);
  return (
    <Detail label="Priority">
      <Choice
        label="Priority"
        value={task.priority}
        options={PRIORITIES}
        disabled={!may(task, "tasks:change")}
        onChange={(priority) => mutate({ priority })}
      />
    </Detail>
  );
}

export function AssigneeRow({ task }: OfTask) {
  const { mutate } = useEdit(task);
  const agents = useAssignees(task.project_id, task.agent_id);
  const options = [
    { value: null, label: "Automatic" },
    ...agents.map(({ id, name }) => ({ value: id, label: name, icon: <Face name={name} size={18} /> })),
  ];
  return (
    <Detail label="Assignee">
      <Choice
        label="Assignee"
        value={task.agent_id}
        options={options}
        disabled={!may(task, "tasks:change")}
        onChange={(agent_id) => mutate({ agent_id })}
      />
    </Detail>
  );
}
