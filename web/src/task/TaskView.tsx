import { CloseButton } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { ApiError } from "@/api/client";
import { useTask } from "@/api/tasks";
import { ViewerPage } from "@/sharing/ViewerPage";
import { isQuestion } from "@/tasks/allowed";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { TaskFrame } from "./TaskFrame";

const OVER = "A question to a lead or a judge is not kept. What came of it is in the chat, or on its task or group.";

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
      {isQuestion(taskKey) && query.error?.status === 404 ? (
        <Empty icon={CircleCheck} title={`${taskKey} is over`} hint={OVER} />
      ) : (
        <Loaded query={query}>{(task) => <TaskFrame task={task} onClose={onClose} />}</Loaded>
      )}
    </>
  );
}
