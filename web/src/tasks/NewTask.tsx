import {
  Button,
  Group,
  MultiSelect,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue, useLocalStorage } from "@mantine/hooks";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas } from "@/api/client";
import { useAssignees } from "@/api/directory";
import { useCards } from "@/api/tasks";
import { AttachButton, AttachedFiles, useAttachments } from "@/ui/Attachments";
import { useProjectId, withTask } from "@/ui/address";
import { MOD, submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { showOffer } from "@/ui/toasts";
import { useDraft } from "@/ui/useDraft";
import { isTile, may, useProjectsWith } from "./allowed";
import { PRIORITIES } from "./columns";

const BLANK: Partial<Schemas["NewTask"]> = { title: "", description: "", priority: "normal", depends_on: [] };

export function openNewTask() {
  modals.open({ modalId: "new-task", title: "New task", size: "lg", children: <NewTask /> });
}

function NewTask() {
  const [draft, setDraft, forget] = useDraft("new-task", BLANK);
  const [start, setStart] = useLocalStorage({
    key: "start-new-tasks",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const attachments = useAttachments("new-task");
  const [navigate, chosen] = [useNavigate(), useProjectId()];
  const projects = useProjectsWith("tasks:create");
  const project = projects.find(({ id }) => id === (draft.project_id ?? chosen)) ?? projects[0];
  const assignees = useAssignees(project?.id);
  const mayStart = !project || may(project, "tasks:execute");
  const shared = (draft.sharing ?? project?.settings.default_sharing) === "shared";
  const edit = (fields: typeof BLANK) => setDraft({ ...draft, ...fields });

  const create = api.useMutation("post", "/tasks", {
    meta: { quiet: true },
    onSuccess({ key }) {
      forget();
      attachments.clear();
      modals.close("new-task");
      showOffer(`Created ${key}`, "Open", () => navigate(withTask(key)));
    },
  });

  return (
    <form
      {...attachments.dropZone}
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!project || create.isPending || attachments.uploading) return;
        create.mutate({
          body: {
            title: "",
            ...draft,
            project_id: project.id,
            start: start && mayStart,
            attachment_ids: attachments.ids,
          },
        });
      }}
    >
      <Stack gap="sm">
        <TextInput
          label="Title"
          required
          data-autofocus
          value={draft.title}
          onChange={(event) => edit({ title: event.target.value })}
        />
        <Textarea
          label="Description"
          placeholder="What the agent should do, and how to tell that it is done"
          autosize
          minRows={4}
          maxRows={14}
          value={draft.description}
          onChange={(event) => edit({ description: event.target.value })}
        />
        <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="sm">
          <Select
            label="Project"
            required
            allowDeselect={false}
            placeholder="Make a project first"
            data={projects.map(({ id, name }) => ({ value: id, label: name }))}
            value={project?.id ?? null}
            onChange={(id) => edit({ project_id: id ?? undefined, agent_id: null, depends_on: [] })}
          />
          <Select
            label="Assignee"
            allowDeselect={false}
            data={[{ value: "", label: "Automatic" }, ...assignees.map(({ id, name }) => ({ value: id, label: name }))]}
            value={draft.agent_id ?? ""}
            onChange={(id) => edit({ agent_id: id || null })}
          />
          <Select
            label="Priority"
            allowDeselect={false}
            data={PRIORITIES}
            value={draft.priority}
            onChange={(priority) => edit({ priority: priority ?? undefined })}
          />
        </SimpleGrid>
        <TasksField
          label="Depends on"
          placeholder="Tasks that must be Done first"
          projectId={project?.id}
          keys={draft.depends_on ?? []}
          onChange={(depends_on) => edit({ depends_on })}
        />
        <AttachedFiles attachments={attachments} />
        {shared && (
          <Text size="xs" c="dimmed">
            Teammates who work in a shared task act as you, with your credentials.
          </Text>
        )}
        <Refusal error={create.error} />
        <Group gap="sm">
          <AttachButton attachments={attachments} />
          <Switch
            ml="auto"
            label="Shared"
            checked={shared}
            onChange={(event) => edit({ sharing: event.target.checked ? "shared" : "private" })}
          />
          {mayStart && (
            <Switch label="Start now" checked={start} onChange={(event) => setStart(event.target.checked)} />
          )}
          <Button type="submit" loading={create.isPending} disabled={attachments.uploading} title={`${MOD}+Enter`}>
            Create task
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

interface TasksFieldProps {
  label: string;
  placeholder?: string;
  projectId: string | undefined;
  keys: string[];
  onChange: (keys: string[]) => void;
}

export function TasksField({ label, placeholder, projectId, keys, onChange }: TasksFieldProps) {
  const [search, setSearch] = useState("");
  const [q] = useDebouncedValue(search, 150);
  const { cards } = useCards({ project_id: projectId, q, order: "newest", view: "all", limit: 10 });
  const titles = new Map(cards.filter((card) => !isTile(card)).map((card) => [card.key, card.title]));
  return (
    <MultiSelect
      label={label}
      placeholder={keys.length ? undefined : placeholder}
      searchable
      searchValue={search}
      onSearchChange={setSearch}
      data={[...titles.keys()]}
      filter={({ options }) => options}
      renderOption={({ option }) => `${option.value} ${titles.get(option.value)}`}
      value={keys}
      onChange={onChange}
    />
  );
}
