/** The rows of Details that tell of the task. */

import { Anchor, Text } from "@mantine/core";
import { client, ofTask } from "@/api/client";
import { useAgent, useProjects } from "@/api/directory";
import { may } from "@/tasks/allowed";
import { ChangeSize, Cost } from "@/tasks/Figures";
import { Ago } from "@/ui/Ago";
import { counted, fullTime } from "@/ui/format";
import { useRequest } from "../editing";
import { useGoTo } from "../place";
import { useFollowUps } from "../reply/followUps";
import type { OfTask } from "../slots/types";
import { Detail } from "./Detail";

export function ProjectRow({ task }: OfTask) {
  const project = useProjects().data?.find(({ id }) => id === task.project_id);
  return <Detail label="Project">{project?.name}</Detail>;
}

export function ProviderRow({ task }: OfTask) {
  const agent = useAgent(task.agent_id);
  return (
    agent && (
      <Detail label="Provider">
        {[agent.provider, task.model ?? agent.model, task.effort].filter(Boolean).join(" · ")}
      </Detail>
    )
  );
}

export function ChangesRow({ task }: OfTask) {
  const goTo = useGoTo();
  return (
    task.changed_files > 0 && (
      <Detail label="Changes">
        <Anchor component="button" inherit c="inherit" onClick={() => goTo({ pane: "changes", section: null })}>
          <ChangeSize task={task} />
        </Anchor>
      </Detail>
    )
  );
}

export const CostRow = ({ task }: OfTask) =>
  task.usage.tokens > 0 && (
    <Detail label="Cost">
      <Cost usage={task.usage} />
    </Detail>
  );

export function FollowUpsRow({ task }: OfTask) {
  const sent = useFollowUps(task.key, true).data;
  const goTo = useGoTo();
  return (
    task.turns > 0 && (
      <Detail label="Follow-ups">
        {sent && (
          <Anchor component="button" inherit onClick={() => goTo({ dialog: "history" })}>
            {counted(sent.length, "follow-up")}
          </Anchor>
        )}
      </Detail>
    )
  );
}

export function LaterRunsRow({ task }: OfTask) {
  const { request } = useRequest();
  return (
    task.approve_later_runs && (
      <Detail label="Later runs">
        Approved{" "}
        {may(task, "tasks:approve") && (
          <Anchor
            component="button"
            inherit
            ml={4}
            onClick={() => request(() => client.DELETE("/tasks/{key}/approval", ofTask(task.key)))}
          >
            Withdraw
          </Anchor>
        )}
      </Detail>
    )
  );
}

export const LinksRow = ({ task }: OfTask) =>
  task.links.length > 0 && (
    <Detail label="Links">
      {[...new Set(task.links)].map((link) =>
        /^https?:\/\//.test(link) ? (
          <Anchor key={link} href={link} target="_blank" rel="noreferrer" inherit display="block" truncate>
            {link}
          </Anchor>
        ) : (
          <div key={link}>{link}</div>
        ),
      )}
    </Detail>
  );

export const ActivityRow = ({ task: { last_activity_at: time } }: OfTask) =>
  time && (
    <Detail label="Last activity">
      <Ago time={time} />{" "}
      <Text span size="xs" c="dimmed">
        {fullTime(time)}
      </Text>
    </Detail>
  );

export const CreatedRow = ({ task }: OfTask) => <Detail label="Created">{fullTime(task.created_at)}</Detail>;
