import { Button, Group, Loader, Text } from "@mantine/core";
import { CircleHelp, Info, ShieldQuestion, Undo2 } from "lucide-react";
import { client, ofTask } from "@/api/client";
import { useAgent } from "@/api/directory";
import { grantedIn, isQuestion } from "@/tasks/allowed";
import { ControlButtons } from "@/tasks/controls";
import { Ago } from "@/ui/Ago";
import { counted } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import { useRequest } from "../editing";
import { Notice } from "../Notice";
import type { OfTask } from "../slots/types";
import { StageLog } from "./StageLog";

/** What the agent is doing, or what it waits for. */
export function Standing({ task }: OfTask) {
  const name = useAgent(task.agent_id)?.name ?? "The agent";
  if (task.state === "awaiting_approval") return <Approval task={task} name={name} />;
  if (task.question) {
    return (
      <Notice icon={CircleHelp} color="orange" title={`${name} asks`}>
        <Markdown>{task.question}</Markdown>
      </Notice>
    );
  }
  return (
    <>
      {task.revision_note && task.column === "todo" && (
        <Notice icon={Undo2} color="violet" title="The lead sent it back">
          <Markdown>{task.revision_note}</Markdown>
        </Notice>
      )}
      {task.reason && (
        <Notice icon={Info} color={task.hold || task.state === "failed" ? "red" : "gray"} title={task.reason} />
      )}
      {task.state === "running" && task.headway?.getting_ready && <StageLog taskKey={task.key} />}
      {task.state === "running" && task.headway && (
        <Group gap={8} px={4} wrap="nowrap" c="dimmed" fz="xs">
          <Loader size={12} color="gray" />
          <Text inherit truncate flex={1}>
            {task.headway.doing ?? `${name} is working`}
          </Text>
          <span>
            {task.headway.steps > 0 && `${counted(task.headway.steps, "step")} · `}
            <Ago time={task.headway.started_at} suffix="" />
          </span>
        </Group>
      )}
    </>
  );
}

function Approval({ task, name }: OfTask & { name: string }) {
  const { request } = useRequest();
  const body = { later_runs: true, permissions: task.permissions };
  return (
    <Notice icon={ShieldQuestion} color="orange" title={`${name} asks to run`}>
      <Text c="dimmed">{grantedIn(task.permissions)}</Text>
      {task.actions.approve ? (
        <Text c="dimmed">{task.actions.approve}</Text>
      ) : (
        <Group gap={6} mt={8}>
          <ControlButtons task={task} controls={["approve", "reject"]} />
          {!isQuestion(task.key) && (
            <Button
              variant="default"
              onClick={() => request(() => client.POST("/tasks/{key}/approve", { ...ofTask(task.key), body }))}
            >
              Approve later runs too
            </Button>
          )}
        </Group>
      )}
    </Notice>
  );
}
