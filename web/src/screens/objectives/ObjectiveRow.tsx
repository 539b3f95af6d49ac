import { ActionIcon, Button, Group, Menu, Stack, Text, UnstyledButton } from "@mantine/core";
import { Download, Ellipsis, Pencil, Play, Trash2 } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { API, api, ofObjective, type Schemas } from "@/api/client";
import { useAgents, useProjects } from "@/api/directory";
import { may } from "@/tasks/allowed";
import { PinMenu } from "@/tasks/PinMenu";
import { SnoozeBadge } from "@/tasks/Snooze";
import { Swipeable } from "@/tasks/Swipeable";
import { Ago } from "@/ui/Ago";
import { useLinkHere } from "@/ui/address";
import { confirm } from "@/ui/confirm";
import { counted } from "@/ui/format";
import { ProjectName } from "../projects";

export function ObjectiveRow({ objective, lifted }: { objective: Schemas["ObjectiveView"]; lifted: boolean }) {
  const [navigate, linkHere, agents] = [useNavigate(), useLinkHere(), useAgents().data];
  const project = useProjects().data?.find(({ id }) => id === objective.project_id);
  const names = objective.agent_ids.map((id) => agents?.find((agent) => agent.id === id)?.name);
  const launch = api.useMutation("post", "/objectives/{objective_id}/launch", {
    onSuccess: ({ tasks }) => navigate(linkHere({ task: tasks[0]?.key })),
  });
  const remove = api.useMutation("delete", "/objectives/{objective_id}");
  const confirmRemoval = () =>
    confirm(`Delete “${objective.title}”?`, "The tasks that it launched stay. This cannot be undone.", "Delete", () =>
      remove.mutate(ofObjective(objective.id)),
    );
  const marked = { key: objective.id, mark: objective.mark, objective: objective.title };
  const opened = linkHere({ objective: objective.id });
  return (
    <Swipeable item={marked} disabled={lifted}>
      <Group py={10} gap={4} wrap="nowrap">
        <Stack gap={2} flex={1} miw={0} mr="sm">
          {/* A link, since a drag cannot begin on a button. */}
          <UnstyledButton component={Link} to={opened} draggable={false}>
            <Text fw={600} truncate>
              {objective.title}
            </Text>
            <Text c="dimmed" lineClamp={1}>
              {objective.description}
            </Text>
          </UnstyledButton>
          <Group gap="2px 0.75rem" fz="xs" c="dimmed">
            <ProjectName id={objective.project_id} />
            <span>{names.join(", ") || "Any idle agent"}</span>
            <span>{objective.launches ? `${counted(objective.launches, "task")} launched` : "Never launched"}</span>
            <Ago time={objective.created_at} />
            <SnoozeBadge item={marked} />
          </Group>
        </Stack>
        {project && may(project, "tasks:create") && (
          <Button
            variant="default"
            flex="none"
            leftSection={<Play />}
            loading={launch.isPending}
            onClick={() =>
              launch.mutate({ ...ofObjective(objective.id), body: { start: may(project, "tasks:execute") } })
            }
          >
            Launch
          </Button>
        )}
        <PinMenu task={marked} />
        <Menu width={180}>
          <Menu.Target>
            <ActionIcon aria-label="More actions" flex="none">
              <Ellipsis />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item component={Link} to={opened} leftSection={<Pencil />}>
              {objective.refusal ? "Open" : "Edit…"}
            </Menu.Item>
            <Menu.Item
              component="a"
              leftSection={<Download />}
              href={`${API}/objectives/${objective.id}/export`}
              download
            >
              Export
            </Menu.Item>
            {objective.allowed.includes("tasks:delete") && (
              <Menu.Item leftSection={<Trash2 />} onClick={confirmRemoval}>
                Delete…
              </Menu.Item>
            )}
          </Menu.Dropdown>
        </Menu>
      </Group>
    </Swipeable>
  );
}
