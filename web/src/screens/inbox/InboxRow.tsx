import { Box, Button, Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { api, client, ofTask } from "@/api/client";
import { refresh } from "@/api/queries";
import { grantedIn } from "@/tasks/allowed";
import { confirmStop } from "@/tasks/controls";
import { useLinkHere } from "@/ui/address";
import { TaskLink } from "@/ui/TaskLink";
import { Composer } from "../Composer";
import { EntryText } from "../memory/EntryText";
import { Prose } from "../Prose";
import classes from "../parts.module.css";
import { ProjectName } from "../projects";
import type { Item } from "./useInbox";

type Action = Item["actions"][number];

const takesText = (action: Action) => action.body?.text === "TEXT";

/** The API names the route, so the generated types cannot know it. */
const perform = ({ method, path, body }: Action, more?: object): Promise<unknown> =>
  client.request(
    method as "post",
    path as "/pause",
    { body: body || more ? { ...body, ...more } : undefined } as never,
  );

export function InboxRow({ item }: { item: Item }) {
  const linkHere = useLinkHere();
  const [writing, setWriting] = useState<Action>();
  const approval = item.kind === "approval";
  const { data: task } = api.useQuery("get", "/tasks/{key}", ofTask(item.task ?? ""), { enabled: approval });
  const permissions = task?.permissions;
  const { mutate, isPending, variables } = useMutation({
    // An approval is refused if they are no longer the permissions that were shown.
    mutationFn: (action: Action) => perform(action, action.path.endsWith("/approve") ? { permissions } : undefined),
    // The button stays busy until the row has gone.
    onSuccess: () => refresh("change"),
  });

  function choose(action: Action) {
    if (takesText(action)) setWriting(action);
    else if (action.path.endsWith("/stop")) confirmStop(item.task ?? "it", () => mutate(action));
    else mutate(action);
  }

  return (
    <Stack component="article" aria-label={item.task ?? item.title} className={classes.row} gap="xs" px="xs">
      <Group gap="xs" align="flex-start">
        <Box flex="1 1 20rem" miw={0}>
          {item.decision_id ? <EntryText text={item.title} decision /> : <Heading item={item} />}
          <Box c="dimmed" mt={2}>
            <Prose>{approval && permissions ? `${item.reason} ${grantedIn(permissions)}` : item.reason}</Prose>
          </Box>
          {item.decision_id && (
            <Group gap="xs" fz="xs" c="dimmed" mt={2}>
              {item.task && <TaskLink task={item.task} c="dimmed" />}
              <ProjectName id={item.project_id} />
            </Group>
          )}
        </Box>
        <Group gap={4}>
          {item.actions.map((action, place) => {
            const look = place ? { variant: "subtle", color: "gray", px: 6 } : { variant: "default", px: 10 };
            return action.method === "GET" ? (
              <Button key={action.label} {...look} component={Link} to={linkHere({ task: item.task })}>
                {action.label}
              </Button>
            ) : (
              <Button
                key={action.label}
                {...look}
                disabled={writing?.label === action.label || (approval && !task)}
                loading={isPending && variables.label === action.label}
                onClick={() => choose(action)}
              >
                {action.label}
              </Button>
            );
          })}
        </Group>
      </Group>
      {writing && (
        <Composer
          draft={`inbox:${item.task}`}
          label={`Message to the agent of ${item.task}`}
          ways={[{ label: "Send", send: (text) => perform(writing, { text }) }]}
          onClose={() => setWriting(undefined)}
        />
      )}
    </Stack>
  );
}

function Heading({ item: { task, title, project_id } }: { item: Item }) {
  if (!task) return <Text fw={500}>{title}</Text>;
  return (
    <Group gap="0 0.5rem" align="baseline">
      <TaskLink task={task} c="inherit" fw={500}>
        {title}
      </TaskLink>
      <Group gap={8} fz="xs" c="dimmed">
        <span>{task}</span>
        <ProjectName id={project_id} />
      </Group>
    </Group>
  );
}
