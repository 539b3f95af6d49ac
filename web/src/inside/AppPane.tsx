import { Badge, Button, Group, Text, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { AppWindow, ExternalLink, Play, RotateCw, Square } from "lucide-react";
import { Link } from "react-router";
import { answer, api, client, ofTask, type Schemas } from "@/api/client";
import { useProjects } from "@/api/directory";
import type { OfTask } from "@/task/slots/types";
import { uncoloured } from "@/task/transcript/wording";
import { may } from "@/tasks/allowed";
import { Empty } from "@/ui/Empty";
import { spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import classes from "./Inside.module.css";

type App = Schemas["AppView"];

// The service hears nothing of what the app does, so no pulse tells of it.
const LOOK_MS = 2000;
const COLORS: Partial<Record<App["state"], string>> = { running: "green", exited: "red", stopped: "gray" };
const CONTROLS = { start: Play, restart: RotateCw, stop: Square };

export function AppPane({ task }: OfTask) {
  const query = api.useQuery("get", "/tasks/{key}/app", ofTask(task.key), {
    refetchInterval: ({ state }) => state.data?.state !== "stopped" && LOOK_MS,
  });
  return (
    <Loaded query={query}>
      {(app) => (app.command || app.state !== "stopped" ? <Server task={task} app={app} /> : <NoCommand task={task} />)}
    </Loaded>
  );
}

function NoCommand({ task }: OfTask) {
  const project = useProjects().data?.find(({ id }) => id === task.project_id);
  const hint = project?.demo
    ? "The demo project runs with no isolation, so it takes none."
    : "With a command such as npm run dev in the project's settings, you can try each task's work in your browser.";
  return (
    <Empty icon={AppWindow} title="No app server" hint={hint}>
      {project && !project.demo && may(project, "administer") && (
        <Button component={Link} to={`/settings/projects/${project.id}/sandbox`} variant="default">
          Set one up
        </Button>
      )}
    </Empty>
  );
}

function Server({ task, app }: OfTask & { app: App }) {
  const { state, note, command, port, actions } = app;
  const log = api.useQuery("get", "/tasks/{key}/app/logs", ofTask(task.key), {
    refetchInterval: state !== "stopped" && LOOK_MS,
  }).data?.text;
  const control = useMutation({
    mutationFn: (what: keyof typeof CONTROLS) => client.POST(`/tasks/{key}/app/${what}`, ofTask(task.key)),
  });
  const preview = useMutation({
    async mutationFn() {
      const { url } = await answer(client.POST("/tasks/{key}/app/preview", ofTask(task.key)));
      window.open(url, "_blank", "noopener,noreferrer");
    },
  });
  const isDown = state === "stopped" || state === "stopping" || state === "exited";
  const offered = isDown ? (["start"] as const) : (["restart", "stop"] as const);
  return (
    <>
      <div className={classes.bar}>
        <Badge color={COLORS[state] ?? "yellow"}>{spoken(state)}</Badge>
        <Text c="dimmed" flex="1 1 10rem" lineClamp={2} role="status">
          {note ?? (
            <>
              <Text span ff="monospace" size="xs">
                {command}
              </Text>
              {` on port ${port}`}
            </>
          )}
        </Text>
        <Group gap={8} wrap="nowrap">
          {may(task, "tasks:execute") &&
            offered.map((what) => {
              const Icon = CONTROLS[what];
              return (
                <Tooltip key={what} label={actions[what]} disabled={!actions[what]}>
                  <Button
                    size="xs"
                    variant="default"
                    leftSection={<Icon />}
                    disabled={!!actions[what]}
                    loading={control.isPending && control.variables === what}
                    onClick={() => control.mutate(what)}
                  >
                    {spoken(what)}
                  </Button>
                </Tooltip>
              );
            })}
          {may(task, "tasks:execute") && !isDown && (
            <Button
              size="xs"
              variant="default"
              leftSection={<ExternalLink />}
              disabled={state !== "running"}
              onClick={() => preview.mutate()}
            >
              Open preview
            </Button>
          )}
        </Group>
      </div>
      {log ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        <section className={classes.log} aria-label="The app server's log" tabIndex={0}>
          <pre>{uncoloured(log)}</pre>
        </section>
      ) : (
        <Empty
          icon={AppWindow}
          title={state === "stopped" ? "Try this task's work" : "Nothing printed yet"}
          hint={state === "stopped" ? "Start the app in its sandbox, and open it in your browser." : undefined}
        />
      )}
    </>
  );
}
