import { Anchor, Select, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link } from "react-router";
import { answer, api, client, ofTask } from "@/api/client";
import type { Agent } from "@/api/directory";
import type { Task } from "@/api/tasks";
import type { Attachments } from "@/ui/Attachments";
import { useLinkTo, useParameter } from "@/ui/address";
import { useDraft } from "@/ui/useDraft";
import { Composer, type Way } from "../Composer";
import { useShownProjects } from "../projects";

interface Props {
  agent: Agent;
  /** The key of the task in progress. */
  current?: string;
  /** That task, once it has been read. */
  task?: Task;
  attachments: Attachments;
}

// With no turn open there is nothing to cut short, and Queue does the same.
const redirectable = (task: Task) => !task.actions.redirect && task.headway !== null;

export function Instruction({ agent, current, task, attachments }: Props) {
  const [busy, draft] = [!!current, `agent:${agent.id}`];
  // The agent may move on while the text is written, and the text must not follow it unasked.
  const [[written], [meantFor, aimAt]] = [useDraft(draft, ""), useState(current)];
  if (!written && meantFor !== current) aimAt(current);
  const astray = meantFor !== current;
  const [chosen, choose] = useState<string | null>(null);
  const [, show] = useParameter("on");
  const projects = useShownProjects().projects.filter(
    ({ id, allowed }) => agent.assignable_in.includes(id) && allowed.includes("tasks:execute"),
  );
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  const takesMore = project && (!busy || (task && agent.max_parallel > 1));
  const attachment_ids = attachments.ids;

  const ways: Way[] = [];
  if (task?.allowed.includes("tasks:execute")) {
    // With the run named, an instruction that arrives after its end is refused.
    const request = (text: string) => ({ ...ofTask(task.key), body: { text, attachment_ids, run_id: task.run_id } });
    ways.push({
      label: task.asking ? "Answer" : "Queue",
      send: (text) => client.POST("/tasks/{key}/follow-ups", request(text)),
    });
    if (redirectable(task)) {
      ways.push({ label: "Redirect", send: (text) => client.POST("/tasks/{key}/redirect", request(text)) });
    }
  }
  if (takesMore) {
    const params = { path: { agent_id: agent.id } };
    ways.push({
      label: "Give task",
      async send(text) {
        const body = { text, attachment_ids, project_id: project.id };
        const { key } = await answer(client.POST("/agents/{agent_id}/tasks", { params, body }));
        if (busy) show(key);
      },
    });
  }

  return (
    <Stack gap={6} px="md" py="sm" flex="none">
      {ways.length === 0 && (task || !busy) ? (
        <NoWay agent={agent} task={task} />
      ) : (
        <Composer
          draft={draft}
          label="Instruction"
          placeholder={
            task ? `An instruction for ${task.key}` : `A task for ${agent.name}. Its first line is the title`
          }
          ways={astray ? [] : ways}
          attachments={attachments}
        >
          {astray && (
            <Text size="xs" role="status" c="var(--mantine-color-orange-text)">
              You began this {meantFor ? `for ${meantFor}` : "as a new task"}.{" "}
              <Anchor component="button" type="button" inherit underline="always" onClick={() => aimAt(current)}>
                Use it {current ? `for ${current}` : "as a new task"}
              </Anchor>
            </Text>
          )}
          {takesMore && projects.length > 1 && (
            <Select
              size="xs"
              w={160}
              aria-label="Project of the new task"
              allowDeselect={false}
              data={projects.map(({ id, name }) => ({ value: id, label: name }))}
              value={project.id}
              onChange={choose}
            />
          )}
        </Composer>
      )}
      {task && ways.length > 0 && <Explanation task={task} />}
    </Stack>
  );
}

function Explanation({ task }: { task: Task }) {
  const { data } = api.useQuery("get", "/tasks/{key}/follow-ups", ofTask(task.key));
  const queued = data?.items.filter(({ state }) => state === "queued").length;
  return (
    <Text size="xs" c="dimmed" px={4}>
      {!task.asking && `Queue waits for the next turn${queued ? ` (${queued} waiting)` : ""}. `}
      {redirectable(task) && `Redirect: ${task.redirect}`}
    </Text>
  );
}

function NoWay({ agent, task }: { agent: Agent; task?: Task }) {
  const [linkTo, { projects }] = [useLinkTo(), useShownProjects()];
  const leads = agent.organization_lead || projects.some(({ lead_id }) => lead_id === agent.id);
  return (
    <Text c="dimmed" ta="center">
      {!task && leads ? (
        <>
          A lead takes no tasks. Write to it in{" "}
          <Anchor component={Link} to={linkTo("/chat")} inherit underline="always">
            Chat
          </Anchor>
          .
        </>
      ) : (
        (task?.actions.redirect ?? `${agent.name} is in no project in which you may start tasks.`)
      )}
    </Text>
  );
}
