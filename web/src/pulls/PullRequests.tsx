import { Button, Code, Group, Stack, Text } from "@mantine/core";
import { api, ofTask } from "@/api/client";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { counted } from "@/ui/format";
import { isOpen, PullBadges } from "./PullBadges";

/** A section of the task's page. */
export function PullRequests({ task }: OfTask) {
  const { data } = api.useQuery("get", "/tasks/{key}/pull-requests", ofTask(task.key));
  const send = api.useMutation("post", "/tasks/{key}/pull-requests/feedback");
  const refresh = api.useMutation("post", "/tasks/{key}/pull-requests/refresh");
  const unsent = data?.unsent ?? [];
  return (
    <Stack gap="xs">
      <Group gap={4}>
        <PullBadges pulls={task.pull_requests} />
      </Group>
      {task.pull_requests?.map(({ repository, trouble }) => trouble && <Text key={repository}>{trouble}</Text>)}
      {unsent.map(({ id, title, text }) => (
        <details key={id}>
          <summary style={{ cursor: "pointer", overflowWrap: "anywhere" }}>{title}</summary>
          <Code block mt={4} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {text}
          </Code>
        </details>
      ))}
      {!!data?.rounds_left && (
        <Text size="xs" c="dimmed">
          Feedback goes to the agent by itself {counted(data.rounds_left, "more time")}.
        </Text>
      )}
      {may(task, "tasks:execute") && task.pull_requests?.some(isOpen) && (
        <Group gap={6}>
          {unsent.length > 0 && (
            <Button variant="light" loading={send.isPending} onClick={() => send.mutate(ofTask(task.key))}>
              Send to the agent
            </Button>
          )}
          <Button variant="default" loading={refresh.isPending} onClick={() => refresh.mutate(ofTask(task.key))}>
            Check now
          </Button>
        </Group>
      )}
    </Stack>
  );
}
