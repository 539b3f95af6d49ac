import { Paper, Stack, Text } from "@mantine/core";
import { useAgent } from "@/api/directory";
import { useTask } from "@/api/tasks";
import { TaskLink } from "@/ui/TaskLink";
import { grantedIn } from "./allowed";
import { ControlButtons } from "./controls";

/** A run that waits for approval, with what it will be allowed to do. */
export function ApprovalCard({ taskKey }: { taskKey: string }) {
  const { data: task } = useTask(taskKey);
  const agent = useAgent(task?.agent_id);
  if (task?.state !== "awaiting_approval") return null;
  return (
    <Paper withBorder p="xs" bg="var(--raised)" role="group" aria-label={`Approval of ${task.key}`}>
      <Stack gap={6}>
        <TaskLink task={task.key} c="inherit" fw={500} lineClamp={2}>
          {task.title}
        </TaskLink>
        <Text size="xs" c="dimmed">
          {agent?.name ?? "An agent"} asks to run it. {grantedIn(task.permissions)}
        </Text>
        <ControlButtons task={task} controls={["approve", "reject"]} />
      </Stack>
    </Paper>
  );
}
