import { ActionIcon, Box, Group, Select, Stack, Text, Title } from "@mantine/core";
import { ArrowLeft, Coffee } from "lucide-react";
import { Link } from "react-router";
import { api, ofTask } from "@/api/client";
import { useAgent } from "@/api/directory";
import type { Task } from "@/api/tasks";
import { Transcript } from "@/task/transcript/Transcript";
import { ApprovalCard } from "@/tasks/ApprovalCard";
import { ControlButtons } from "@/tasks/controls";
import { Cost } from "@/tasks/Figures";
import { StateIcon } from "@/tasks/StateIcon";
import { useAttachments } from "@/ui/Attachments";
import { useLinkTo, useParameter } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { TaskLink } from "@/ui/TaskLink";
import { Prose } from "../Prose";
import { Instruction } from "./Instruction";
import { StateBadge, type Teammate } from "./StateBadge";
import classes from "./Team.module.css";

export function AgentPane({ mate }: { mate: Teammate }) {
  const [[on, setOn], [drawer], linkTo] = [useParameter("on"), useParameter("task"), useLinkTo()];
  const agent = useAgent(mate.agent_id);
  const attachments = useAttachments(`agent:${mate.agent_id}`);
  const current = mate.tasks.find((key) => key === on) ?? mate.tasks[0];
  const shown = current ?? mate.last_task;
  const { data: task } = api.useQuery("get", "/tasks/{key}", ofTask(shown ?? ""), {
    enabled: !!shown,
    meta: { refresh: "activity" },
  });
  // With several tasks, the state's reason may be another one's.
  const reason = (current && task?.reason) || (current === mate.tasks[0] && mate.reason);

  return (
    <section aria-label={mate.name} className={classes.pane} {...attachments.dropZone}>
      <Stack className={classes.strip} gap={6}>
        <Group gap="xs" mih={30}>
          <ActionIcon component={Link} to={linkTo("/team")} aria-label="All agents" hiddenFrom="sm">
            <ArrowLeft />
          </ActionIcon>
          <Title order={2} size="h3">
            {mate.name}
          </Title>
          <StateBadge mate={mate} />
          <Text c="dimmed" lineClamp={1} flex="1 1 6rem">
            {[agent?.role, agent?.provider, agent?.model].filter(Boolean).join(" · ")}
          </Text>
          {mate.tasks.length > 1 && (
            <Select
              size="xs"
              w={104}
              aria-label="Task shown"
              allowDeselect={false}
              data={mate.tasks}
              value={current}
              onChange={(key) => setOn(key)}
            />
          )}
          {current && task && <ControlButtons task={task} controls={["pause", "resume", "stop"]} />}
        </Group>
        {task && task.state !== "awaiting_approval" && <TaskLine task={task} past={!current} />}
        {task?.state === "awaiting_approval" ? (
          <ApprovalCard taskKey={task.key} />
        ) : (
          reason && (
            <Box c="dimmed" mah={96} style={{ overflowY: "auto" }}>
              <Prose>{reason}</Prose>
            </Box>
          )
        )}
      </Stack>
      {shown ? (
        // An open drawer needs the tab's one stream for itself.
        <Transcript key={shown} taskKey={shown} live={!drawer} />
      ) : (
        <Box flex={1}>
          <Empty icon={Coffee} title="No transcript" hint={`What ${mate.name} says and does in a task appears here.`} />
        </Box>
      )}
      {agent && (
        <Instruction agent={agent} task={current ? task : undefined} current={current} attachments={attachments} />
      )}
    </section>
  );
}

function TaskLine({ task, past }: { task: Task; past: boolean }) {
  return (
    <Group gap={8} wrap="nowrap">
      <StateIcon task={task} />
      <Text c="dimmed" flex="none">
        {past ? `Last task, ${task.key}` : task.key}
      </Text>
      <TaskLink task={task.key} c="inherit" fw={500} truncate>
        {task.title}
      </TaskLink>
      <Text size="xs" c="dimmed" ml="auto" flex="none">
        <Cost usage={task.usage} />
      </Text>
    </Group>
  );
}
