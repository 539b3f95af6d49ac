/** Where a task came from, and what came of it, as rows of its details. */

import { Anchor, Badge, Group, Tooltip } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { api, client } from "@/api/client";
import { everyItem } from "@/api/directory";
import { usePlace } from "@/task/place";
import { Detail } from "@/task/sections/Detail";
import type { OfTask } from "@/task/slots/types";
import { useLinkTo } from "@/ui/address";
import { useLinkToTask } from "./parts";
import { turnName } from "./queries";

const FORKS_SHOWN = 5;

export function LineageRows({ task }: OfTask) {
  return (
    <>
      {task.fork && (
        <Detail label="Forked from">
          <Group gap="2px 0.5rem">
            {task.forked_from ? (
              <KeyLink taskKey={task.forked_from} title={`At the end of ${turnName(task.fork.turn)}`} />
            ) : (
              "Another task"
            )}
            <ContextChip task={task} />
          </Group>
        </Detail>
      )}
      <Forks task={task} />
      {task.resubmitted_from && (
        <Detail label="Resubmits">
          <KeyLink taskKey={task.resubmitted_from} />
        </Detail>
      )}
      {task.objective_id && <Objective id={task.objective_id} />}
    </>
  );
}

function KeyLink({ taskKey, title }: { taskKey: string; title?: string }) {
  return (
    <Anchor component={Link} to={useLinkToTask()(taskKey)} title={title} inherit>
      {taskKey}
    </Anchor>
  );
}

function ContextChip({ task: { fork } }: OfTask) {
  const [, open] = usePlace("dialog");
  if (fork?.writer) return <Badge color="blue">Writing the handoff</Badge>;
  if (fork?.context === "compact")
    return (
      <Badge component="button" type="button" style={{ cursor: "pointer" }} onClick={() => open("handoff")}>
        Compact handoff
      </Badge>
    );
  return (
    <Tooltip label={`No handoff could be written. ${fork?.fallback}`} disabled={!fork?.fallback}>
      <Badge color={fork?.fallback ? "orange" : "gray"} tabIndex={fork?.fallback ? 0 : undefined}>
        Full history
      </Badge>
    </Tooltip>
  );
}

function Forks({ task: { key } }: OfTask) {
  const [all, showAll] = useState(false);
  const { data: forks = [] } = useQuery({
    queryKey: ["forks", key],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/forks", { params: { path: { key }, query } })),
  });
  const hidden = all ? 0 : Math.max(0, forks.length - FORKS_SHOWN);
  return (
    forks.length > 0 && (
      <Detail label="Forked tasks">
        <Group gap="2px 0.5rem">
          {forks.slice(0, forks.length - hidden).map((fork) => (
            <KeyLink key={fork.key} taskKey={fork.key} title={fork.title} />
          ))}
          {hidden > 0 && (
            <Anchor component="button" type="button" inherit c="dimmed" onClick={() => showAll(true)}>
              +{hidden} more
            </Anchor>
          )}
        </Group>
      </Detail>
    )
  );
}

function Objective({ id }: { id: string }) {
  const link = useLinkTo()("/objectives", { objective: id });
  const { data, error } = api.useQuery("get", "/objectives/{objective_id}", { params: { path: { objective_id: id } } });
  return (
    data &&
    !error && (
      <Detail label="Objective">
        <Anchor component={Link} to={link} inherit>
          {data.title}
        </Anchor>
      </Detail>
    )
  );
}
