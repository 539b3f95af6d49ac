import { Group, Loader, Paper, Select, Stack, Text } from "@mantine/core";
import { api } from "@/api/client";
import { type Project, useAgents } from "@/api/directory";
import { useTask } from "@/api/tasks";
import { ApprovalCard } from "@/tasks/ApprovalCard";
import { ControlButtons } from "@/tasks/controls";
import { Face } from "@/ui/Face";
import { TaskLink } from "@/ui/TaskLink";
import { Prose } from "../Prose";

/** A message that the lead has yet to answer, and what holds the answer up if anything does. */
export function Thinking({ taskKey, name }: { taskKey: string; name: string }) {
  const { data: task } = useTask(taskKey);
  const heldUp = task?.column === "in_progress" && task.state !== "running";
  return (
    <Group gap="sm" py={6} wrap="nowrap" align="flex-start" role="status">
      <Face name={name} size={28} />
      <Stack gap={6} miw={0} flex={1}>
        <Group gap="xs" mih={28} c="dimmed">
          <Text span>{heldUp ? `${name} has not answered yet` : `${name} is thinking`}</Text>
          {!heldUp && <Loader type="dots" size="xs" color="gray" />}
          <TaskLink task={taskKey} c="dimmed" underline="always" fz="xs">
            Watch
          </TaskLink>
        </Group>
        {heldUp && task.state === "awaiting_approval" && <ApprovalCard taskKey={taskKey} />}
        {heldUp && task.state !== "awaiting_approval" && task.state !== "queued" && (
          <>
            <Prose>{task.reason ?? ""}</Prose>
            <ControlButtons task={task} controls={["resume", "stop"]} />
          </>
        )}
      </Stack>
    </Group>
  );
}

export function NoLead({ project }: { project: Project }) {
  const agents = useAgents().data ?? [];
  const appoint = api.useMutation("patch", "/projects/{project_id}");
  const mayAppoint = project.allowed.includes("administer") && !project.demo;
  let advice = "Ask an administrator to give it one.";
  if (mayAppoint)
    advice = agents.length
      ? "The agent that you choose plans the work, and takes none itself."
      : "Make an agent in Settings to lead it.";
  if (project.demo) advice = "The demo project cannot have one: choose another project.";
  return (
    <Paper withBorder p="xs" bg="var(--sunken)" role="note">
      <Group gap="xs">
        <Text flex="1 1 16rem">
          <b>{project.name} has no lead</b>, so a message makes no tasks. {advice}
        </Text>
        {mayAppoint && agents.length > 0 && (
          <Select
            size="xs"
            aria-label="Choose a lead"
            placeholder="Choose a lead"
            data={agents.map(({ id, name }) => ({ value: id, label: name }))}
            value={null}
            onChange={(lead_id) => appoint.mutate({ params: { path: { project_id: project.id } }, body: { lead_id } })}
          />
        )}
      </Group>
    </Paper>
  );
}
