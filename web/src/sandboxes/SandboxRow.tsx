import { ActionIcon, Group, Menu, Text } from "@mantine/core";
import { Ellipsis, Play, Square, Trash2 } from "lucide-react";
import { api, ofTask } from "@/api/client";
import { Detail } from "@/task/sections/Detail";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { nearTime, spoken } from "@/ui/format";
import { confirmRemoval } from "./removal";

export function SandboxRow({ task }: OfTask) {
  const { state, stops_at, removes_at, note, actions = [] } = task.sandbox_life;
  const start = api.useMutation("post", "/tasks/{key}/sandbox/start");
  const stop = api.useMutation("post", "/tasks/{key}/sandbox/stop");
  if (state === "none") return null;

  const items = (
    [
      { action: "start", label: "Start", Icon: Play, run: () => start.mutate(ofTask(task.key)) },
      { action: "stop", label: "Stop", Icon: Square, run: () => stop.mutate(ofTask(task.key)) },
      { action: "remove", label: "Remove…", Icon: Trash2, run: () => confirmRemoval(task.key, task.sandbox_life) },
    ] as const
  ).filter(
    ({ action }) => actions.includes(action) && may(task, action === "remove" ? "tasks:delete" : "tasks:execute"),
  );
  const next =
    note ??
    (stops_at && `Stops ${nearTime(stops_at)}`) ??
    (removes_at && `Kept until ${nearTime(removes_at)}`) ??
    (state === "removed" && "Built from the checkpoint when needed");
  return (
    <Detail label="Sandbox">
      <Group gap={4} wrap="nowrap" justify="space-between">
        {state === "removed" ? "None" : spoken(state)}
        {task.worker && `, on ${task.worker}`}
        {items.length > 0 && (
          <Menu>
            <Menu.Target>
              <ActionIcon size="xs" aria-label="Sandbox actions">
                <Ellipsis />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              {items.map(({ label, Icon, run }) => (
                <Menu.Item key={label} leftSection={<Icon />} onClick={run}>
                  {label}
                </Menu.Item>
              ))}
            </Menu.Dropdown>
          </Menu>
        )}
      </Group>
      {next && (
        <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
          {next}
        </Text>
      )}
    </Detail>
  );
}
