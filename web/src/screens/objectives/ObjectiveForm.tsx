import { Anchor, Group, NativeSelect, SimpleGrid, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { api, client, ofObjective, type Schemas } from "@/api/client";
import { type Project, useAssignees, useProjects } from "@/api/directory";
import { AgentsField, DialogForm, Instructions } from "@/reshaping/parts";
import { StateIcon } from "@/tasks/StateIcon";
import { useAttachments } from "@/ui/Attachments";
import { useLinkHere } from "@/ui/address";
import { spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";

type Objective = Schemas["ObjectiveView"];
type Fields = Schemas["NewObjective"];

const EFFORTS = ["low", "medium", "high", "xhigh", "max"] satisfies Fields["effort"][];
const TASKS_SHOWN = 12;

export function NewObjective({ projects, onDone }: { projects: Project[]; onDone: () => void }) {
  const [chosen, choose] = useState<string>();
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  if (!project) return null;
  const send = (body: Fields) =>
    client.POST("/projects/{project_id}/objectives", { params: { path: { project_id: project.id } }, body });
  return (
    <Form project={project} send={send} onDone={onDone}>
      {projects.length > 1 && (
        <NativeSelect
          label="Project"
          data={projects.map(({ id, name }) => ({ value: id, label: name }))}
          value={project.id}
          onChange={({ target }) => choose(target.value)}
        />
      )}
    </Form>
  );
}

export function EditObjective({ id, onDone }: { id: string; onDone: () => void }) {
  const projects = useProjects().data;
  return (
    <Loaded query={api.useQuery("get", "/objectives/{objective_id}", ofObjective(id))}>
      {(objective) => {
        const project = projects?.find((each) => each.id === objective.project_id);
        const header = { "if-match": `"${objective.version}"` };
        const send = (body: Fields) =>
          client.PATCH("/objectives/{objective_id}", { params: { ...ofObjective(id).params, header }, body });
        return (
          project && (
            <Form project={project} objective={objective} send={send} onDone={onDone}>
              <Launched objective={objective} />
            </Form>
          )
        );
      }}
    </Loaded>
  );
}

interface Props {
  project: Project;
  objective?: Objective;
  send: (fields: Fields) => Promise<unknown>;
  onDone: () => void;
  children: ReactNode;
}

function Form({ project, objective, send, onDone, children }: Props) {
  const [name, agents] = [`objective:${objective?.id ?? "new"}`, useAssignees(project.id)];
  const [draft, setDraft, forget] = useDraft(name, {
    version: objective?.version,
    title: objective?.title ?? "",
    description: objective?.description ?? "",
    criteria: objective?.acceptance_criteria.join("\n") ?? "",
    agent_ids: objective?.agent_ids ?? [],
    branches: objective?.base_branches ?? {},
    model: objective?.model ?? "",
    effort: objective?.effort ?? "",
  });
  const attachments = useAttachments(name, objective?.attachments);
  const edit = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const agent_ids = draft.agent_ids.filter((id) => agents.some((agent) => agent.id === id));
  const branches = project.repositories.map(({ name }) => [name, draft.branches[name]?.trim() ?? ""] as const);
  function discard() {
    forget();
    attachments.clear();
  }
  const save = useMutation({
    meta: { quiet: true },
    mutationFn: () =>
      send({
        title: draft.title,
        description: draft.description,
        acceptance_criteria: draft.criteria.split("\n").filter((line) => line.trim()),
        agent_ids,
        base_branches: Object.fromEntries(branches.filter(([, branch]) => branch)),
        model: draft.model.trim() || null,
        effort: EFFORTS.find((effort) => effort === draft.effort) ?? null,
        attachment_ids: attachments.ids,
      }),
    onSuccess() {
      discard();
      onDone();
    },
  });
  return (
    <DialogForm
      submit="Save objective"
      sending={save}
      refusal={objective?.refusal}
      hint={
        objective ? "Tasks that it has launched stay as they are." : "Everyone who works in the project will see it."
      }
      attachments={attachments}
      onSubmit={save.mutate}
    >
      {draft.version !== objective?.version && !save.isPending && (
        <Text size="xs" c="var(--mantine-color-orange-text)">
          Someone changed this while you were editing. Saving replaces their version.{" "}
          <Anchor component="button" type="button" inherit underline="always" onClick={discard}>
            Discard yours
          </Anchor>
        </Text>
      )}
      {!objective && children}
      <TextInput
        label="Title"
        required
        data-autofocus
        value={draft.title}
        onChange={({ target }) => edit({ title: target.value })}
      />
      <Instructions value={draft.description} onChange={(description) => edit({ description })} />
      <Textarea
        label="Acceptance criteria"
        placeholder="One a line"
        autosize
        maxRows={6}
        value={draft.criteria}
        onChange={({ target }) => edit({ criteria: target.value })}
      />
      <AgentsField
        description="A launch starts one task for each. With none, whoever is idle takes it."
        agents={agents}
        value={agent_ids}
        onChange={(ids) => edit({ agent_ids: ids })}
      />
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs">
        {project.repositories.map(({ name, branch }) => (
          <TextInput
            key={name}
            label={project.repositories.length > 1 ? `Branch of ${name}` : "Base branch"}
            placeholder={branch ?? "The default"}
            value={draft.branches[name] ?? ""}
            onChange={({ target }) => edit({ branches: { ...draft.branches, [name]: target.value } })}
          />
        ))}
        <TextInput
          label="Model"
          placeholder="The agent's"
          value={draft.model}
          onChange={({ target }) => edit({ model: target.value })}
        />
        <NativeSelect
          label="Effort"
          data={[{ value: "", label: "The default" }, ...EFFORTS.map((value) => ({ value, label: spoken(value) }))]}
          value={draft.effort}
          onChange={({ target }) => edit({ effort: target.value })}
        />
      </SimpleGrid>
      {objective && children}
    </DialogForm>
  );
}

function Launched({ objective }: { objective: Objective }) {
  const linkHere = useLinkHere();
  const params = { ...ofObjective(objective.id).params, query: { limit: TASKS_SHOWN } };
  const tasks = api.useQuery("get", "/objectives/{objective_id}/tasks", { params }).data?.items ?? [];
  return (
    tasks.length > 0 && (
      <Stack gap={6}>
        <Text fw={500}>Latest tasks</Text>
        <Group gap="0.25rem 1rem">
          {tasks.map((task) => (
            <Group key={task.key} gap={6}>
              <StateIcon task={task} />
              <Anchor component={Link} to={linkHere({ task: task.key, objective: null })} inherit>
                {task.key}
              </Anchor>
            </Group>
          ))}
        </Group>
      </Stack>
    )
  );
}
