import { ActionIcon, Badge, Button, Group, Stack, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { memo } from "react";
import { client, type Schemas } from "@/api/client";
import { Ago } from "@/ui/Ago";
import { confirm } from "@/ui/confirm";
import { spoken } from "@/ui/format";
import { TaskLink } from "@/ui/TaskLink";
import classes from "../parts.module.css";
import { ProjectName } from "../projects";
import { EntryText } from "./EntryText";

const KINDS = { summary: "Summary", review: "Review note", decision: "Decision" };
const COLORS = { proposed: "orange", accepted: "green", rejected: "red" };

export const Entry = memo(function Entry({ entry }: { entry: Schemas["MemoryView"] }) {
  const options = { params: { path: { memory_id: entry.id } } };
  const { mutate, isPending, variables } = useMutation({
    mutationFn: async (action: Schemas["MemoryAction"]): Promise<unknown> =>
      action === "forget"
        ? client.DELETE("/memory/{memory_id}", options)
        : client.POST(`/memory/{memory_id}/${action}`, options),
  });
  const remove = () =>
    confirm("Remove this entry?", "No agent is told of it again. This cannot be undone.", "Remove", () =>
      mutate("forget"),
    );
  return (
    <Stack component="article" className={classes.row} gap={2}>
      <Group gap="xs" wrap="nowrap" mih={28}>
        <Group gap="2px 0.5rem" fz="xs" c="dimmed">
          <Badge color={entry.state ? COLORS[entry.state] : "gray"}>
            {entry.state ? `${spoken(entry.state)} decision` : KINDS[entry.kind]}
          </Badge>
          {entry.task && <TaskLink task={entry.task} />}
          <ProjectName id={entry.project_id} />
          <Ago time={entry.created_at} />
        </Group>
        <Group gap={4} ml="auto" wrap="nowrap" flex="none">
          {(["accept", "reject"] as const)
            .filter((action) => !entry.actions[action])
            .map((action) => (
              <Button
                key={action}
                size="compact-sm"
                {...(entry.state === "proposed" ? { variant: "default" } : { variant: "subtle", color: "gray" })}
                loading={isPending && variables === action}
                onClick={() => mutate(action)}
              >
                {spoken(action)}
              </Button>
            ))}
          {!entry.actions.forget && (
            <Tooltip label="Remove">
              <ActionIcon aria-label="Remove" c="dimmed" onClick={remove}>
                <Trash2 />
              </ActionIcon>
            </Tooltip>
          )}
        </Group>
      </Group>
      <EntryText text={entry.text} decision={entry.kind === "decision"} />
    </Stack>
  );
});
