import { Alert, Button, Group, Loader, NativeSelect, Paper, Stack, Text, Textarea } from "@mantine/core";
import { useState } from "react";
import { api } from "@/api/client";
import { agentOption, useAgent, useAgents, useProjects } from "@/api/directory";
import { DialogForm } from "@/reshaping/parts";
import { usePlace } from "@/task/place";
import type { OfTask } from "@/task/slots/types";
import { ApprovalCard } from "@/tasks/ApprovalCard";
import { ChangeSize } from "@/tasks/Figures";
import { nearTime } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { TaskLink } from "@/ui/TaskLink";
import { useDraft } from "@/ui/useDraft";
import { WinnerButton } from "./Marks";
import { type Judgment, ofGroup, useAgentName, useGroup, useJudgments, type Group as Variants } from "./queries";
import classes from "./Variants.module.css";

/** The judgment that the address names, or else the form that asks for one. */
export function Judgments({ task }: OfTask) {
  const [id] = usePlace("judgment");
  const [group, judgments] = [useGroup(task.group_id).data, useJudgments(task.group_id ?? "")];
  return (
    <Loaded query={judgments}>
      {(all) => {
        const named = all.find((judgment) => judgment.id === id);
        return group && (named ? <Shown group={group} judgment={named} all={all} /> : <Ask group={group} />);
      }}
    </Loaded>
  );
}

function Ask({ group }: { group: Variants }) {
  const [missing, show] = usePlace("judgment");
  const project = useProjects().data?.find(({ id }) => id === group.project_id);
  const members = useAgents().data?.filter((agent) => agent.project_ids.includes(group.project_id)) ?? [];
  const [agentId, setAgentId] = useState("");
  const [criteria, setCriteria, forget] = useDraft(`${group.id}:criteria`, "");
  const ask = api.useMutation("post", "/groups/{group_id}/judgments", {
    meta: { quiet: true },
    onSuccess(judgment, _body, _result, { client: queries }) {
      forget();
      queries.setQueryData<Judgment[]>(["judgments", group.id], (all = []) => [
        judgment,
        ...all.filter(({ id }) => id !== judgment.id),
      ]);
      show(judgment.id, true);
    },
  });
  return (
    <DialogForm
      submit="Judge"
      sending={ask}
      refusal={group.refusal}
      hint="Once every variant has finished, it ranks them from their diffs and checks. The pick stays yours."
      onSubmit={() => ask.mutate({ ...ofGroup(group.id), body: { agent_id: agentId || null, criteria } })}
    >
      {missing && <Text c="dimmed">That judgment has been removed, or is not shared with you.</Text>}
      <NativeSelect
        label="Judge"
        data={[
          { value: "", label: project?.lead_id ? "The project's lead" : "Automatic" },
          ...members.map(agentOption),
        ]}
        value={agentId}
        onChange={({ target }) => setAgentId(target.value)}
      />
      <Textarea
        label="What matters most"
        placeholder="Optional, such as: no new dependency"
        data-autofocus
        autosize
        minRows={2}
        maxRows={8}
        value={criteria}
        onChange={({ target }) => setCriteria(target.value)}
      />
    </DialogForm>
  );
}

function Shown({ group, judgment, all }: { group: Variants; judgment: Judgment; all: Judgment[] }) {
  const [, show] = usePlace("judgment");
  const [nameOf, judge] = [useAgentName(), useAgent(judgment.agent_id)?.name ?? "The judge"];
  const remove = api.useMutation("delete", "/groups/{group_id}/judgments/{judgment_id}");
  const path = { group_id: group.id, judgment_id: judgment.id };
  return (
    <Stack gap="sm">
      {judgment.outdated && (
        <Alert color="orange" p="xs">
          A variant has changed since the judge saw it.
        </Alert>
      )}
      {!judgment.ended_at && (
        <Group gap="sm" py="md" wrap="nowrap" role="status">
          <Loader size="xs" color="gray" />
          <Text>
            {judgment.reason ?? `${judge} is reading the diffs.`}{" "}
            {judgment.judge && (
              <TaskLink task={judgment.judge} underline="always">
                Watch it
              </TaskLink>
            )}
          </Text>
        </Group>
      )}
      {judgment.judge && <ApprovalCard taskKey={judgment.judge} />}
      {judgment.state === "failed" && (
        <Alert color="red" p="xs" title="There is no ranking" styles={{ message: { whiteSpace: "pre-wrap" } }}>
          {judgment.summary}
        </Alert>
      )}
      {judgment.state === "done" && <Markdown>{judgment.summary ?? ""}</Markdown>}
      {judgment.ranking.length > 0 && (
        <ol className={classes.ranking} aria-label="Ranking">
          {judgment.ranking.map(({ task, reason }, index) => {
            const variant = group.variants.find(({ key }) => key === task);
            return (
              <Paper component="li" key={task} withBorder p="sm">
                <span className={classes.place}>{index + 1}</span>
                <div>
                  <Group gap={8} mb={4} wrap="nowrap">
                    <Text fw={600} truncate>
                      {variant ? nameOf(variant) : "No longer in the group"}
                    </Text>
                    <Text c="dimmed" flex="none">
                      {task}
                    </Text>
                    <Text c="dimmed" size="xs" flex={1} truncate>
                      {variant && <ChangeSize task={variant} />}
                    </Text>
                    {variant && <WinnerButton group={group} variant={variant} />}
                  </Group>
                  <Markdown>{reason}</Markdown>
                </div>
              </Paper>
            );
          })}
        </ol>
      )}
      {judgment.criteria && (
        <Text size="xs" c="dimmed">
          Asked to weigh above all: {judgment.criteria}
        </Text>
      )}
      <Group gap={6}>
        {all.length > 1 ? (
          <NativeSelect
            size="xs"
            mr="auto"
            aria-label="Judgment"
            data={all.map((each) => ({ value: each.id, label: `${nameOf(each)}, ${nearTime(each.created_at)}` }))}
            value={judgment.id}
            onChange={({ target }) => show(target.value, true)}
          />
        ) : (
          <Text size="xs" c="dimmed" mr="auto">
            {judge}, {nearTime(judgment.created_at)}
          </Text>
        )}
        {!group.refusal &&
          (judgment.ended_at ? (
            <Button variant="default" onClick={() => show(null, true)}>
              Judge again
            </Button>
          ) : (
            <Button variant="default" loading={remove.isPending} onClick={() => remove.mutate({ params: { path } })}>
              Stop judging
            </Button>
          ))}
      </Group>
    </Stack>
  );
}
