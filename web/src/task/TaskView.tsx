import { useTask } from "@/api/tasks";
import { Loaded } from "@/ui/Loaded";
import { TaskFrame } from "./TaskFrame";

interface Props {
  taskKey: string;
  /** Given in the drawer. */
  onClose?: () => void;
}

export function TaskView({ taskKey, onClose }: Props) {
  return <Loaded query={useTask(taskKey)}>{(task) => <TaskFrame task={task} onClose={onClose} />}</Loaded>;
}
