import { CloseButton } from "@mantine/core";
import { ApiError } from "@/api/client";
import { useTask } from "@/api/tasks";
import { Loaded } from "@/ui/Loaded";
import { TaskFrame } from "./TaskFrame";

interface Props {
  taskKey: string;
  /** Given in the drawer. */
  onClose?: () => void;
}

export function TaskView({ taskKey, onClose }: Props) {
  const query = useTask(taskKey);
  const framed =
    query.data && !(query.error instanceof ApiError && query.error.status >= 400 && query.error.status < 500);
  return (
    <>
      {onClose && !framed && <CloseButton onClick={onClose} m="xs" ml="auto" />}
      <Loaded query={query}>{(task) => <TaskFrame task={task} onClose={onClose} />}</Loaded>
    </>
  );
}
