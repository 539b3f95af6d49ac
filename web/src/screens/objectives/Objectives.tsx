import { ActionIcon, Box, Button, Group, Menu, Modal, Stack, Text, UnstyledButton } from "@mantine/core";
import { Download, Ellipsis, Pencil, Play, Plus, Target, Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { API, api, client, ofObjective, type Schemas } from "@/api/client";
import { useAgents, useProjects } from "@/api/directory";
import { may } from "@/tasks/allowed";
import { PinMenu } from "@/tasks/PinMenu";
import { SnoozeBadge } from "@/tasks/Snooze";
import { Swipeable } from "@/tasks/Swipeable";
import { Ago } from "@/ui/Ago";
import { useLinkHere, useParameter, useProjectId } from "@/ui/address";
import { confirm } from "@/ui/confirm";
import { Empty } from "@/ui/Empty";
import { counted } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { Screen } from "@/ui/Screen";
import { SearchBox } from "@/ui/SearchBox";
import { ProjectName, useShownProjects } from "../projects";
import { usePages } from "../usePages";
import { Views } from "../Views";
import { EditObjective, NewObjective } from "./ObjectiveForm";

const NEW = "new";
const VIEWS: [string, string][] = [
  ["", "List"],
  ["pinned", "Pinned"],
  ["snoozed", "Snoozed"],
];
const EMPTY = {
  awake: {
    title: "No objectives",
    hint: "An objective keeps instructions to launch again and again. Write one, or save a task as one from its menu.",
  },
  searched: { title: "No objective fits", hint: "Try other words of its title, or another view." },
  pinned: { title: "Nothing here", hint: "Pin an objective to keep it here." },
  snoozed: {
    title: "Nothing here",
    hint: "A snoozed objective waits here, out of your other lists, until it returns.",
  },
};

export function Objectives() {
  const [[shown, show], project_id] = [useParameter("objective"), useProjectId()];
  const [[chosen], [q]] = [useParameter("view"), useParameter("q")];
  const view = chosen === "pinned" || chosen === "snoozed" ? chosen : undefined;
  const { items, query } = usePages(["objectives", view, project_id, q], (cursor, signal) =>
    client.GET("/objectives", { params: { query: { project_id, view, q, cursor, limit: 30 } }, signal }),
  );
  const writable = useShownProjects().projects.filter((project) => may(project, "tasks:create"));
  const close = () => show(null, true);
  const tools = (
    <>
      <Box flex="1 1 14rem">
        <Views label="Views" parameter="view" choices={VIEWS} />
      </Box>
      <SearchBox label="Search the objectives" />
      {writable.length > 0 && (
        <Button leftSection={<Plus />} onClick={() => show(NEW)}>
          New objective
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Objectives" tools={tools}>
      <Loaded query={query}>
        {() =>
          items.length ? (
            items.map((objective) => <Row key={objective.id} objective={objective} onOpen={() => show(objective.id)} />)
          ) : (
            <Empty icon={Target} {...EMPTY[q ? "searched" : (view ?? "awake")]} />
          )
        }
      </Loaded>
      <More query={query} />
      <Modal opened={!!shown} onClose={close} title={shown === NEW ? "New objective" : "Objective"} size="lg">
        {shown === NEW ? (
          <NewObjective projects={writable} onDone={close} />
        ) : (
          shown && <EditObjective key={shown} id={shown} onDone={close} />
        )}
      </Modal>
    </Screen>
  );
}

function Row({ objective, onOpen }: { objective: Schemas["ObjectiveView"]; onOpen: () => void }) {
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
  return (
    <Swipeable item={marked}>
      <Group component="article" aria-label={objective.title} py={10} gap={4} wrap="nowrap">
        <Stack gap={2} flex={1} miw={0} mr="sm">
          <UnstyledButton onClick={onOpen}>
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
            <Menu.Item leftSection={<Pencil />} onClick={onOpen}>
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
