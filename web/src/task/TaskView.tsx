import { CloseButton } from "@mantine/core";
import { useState } from "react";
import { ApiError } from "@/api/client";
import { useTask } from "@/api/tasks";
import { ViewerPage } from "@/sharing/ViewerPage";
import { Loaded } from "@/ui/Loaded";
import { TaskFrame } from "./TaskFrame";

interface Props {
  taskKey: string;
  /** Given in the drawer. */
  onClose?: () => void;
}

export function TaskView({ taskKey, onClose }: Props) {
  const query = useTask(taskKey);
  const [refused, setRefused] = useState(false);
  // The error is cleared while the task is asked for again, and the viewer's page must stay meanwhile.
  const refusedNow = query.error?.status === 403 || (refused && !query.isSuccess);
  if (refusedNow !== refused) setRefused(refusedNow);
  if (refusedNow) return <ViewerPage taskKey={taskKey} wasOpen={!!query.data} onClose={onClose} />;
  const framed =
    query.data && !(query.error instanceof ApiError && query.error.status >= 400 && query.error.status < 500);
  return (
    <>
      {onClose && !framed && <CloseButton onClick={onClose} m="xs" ml="auto" />}
      <Loaded query={query}>{(task) => <TaskFrame task={task} onClose={onClose} />}</Loaded>
    </>
  );
}
