import { ActionIcon, Group, Select, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Unlink, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, client, ofTask, type Schemas } from "@/api/client";
import { useCards } from "@/api/tasks";
import { may } from "@/tasks/allowed";
import { StateIcon } from "@/tasks/StateIcon";
import { confirm } from "@/ui/confirm";
import { More } from "@/ui/More";
import { TaskLink } from "@/ui/TaskLink";
import { keepsEscape, useEdit, useRequest } from "../editing";
import type { OfTask } from "../slots/types";
import { QuietButton } from "./texts";

type Relative = Schemas["Relative"];

export function Relatives({ task }: OfTask) {
  const {
    parent,
    prerequisites = [],
    dependants = [],
  } = api.useQuery("get", "/tasks/{key}/relatives", ofTask(task.key)).data ?? {};
  const children = useCards({ parent: task.key, view: "all" });
  const [adding, setAdding] = useState(false);
  const { request } = useRequest();
  const edit = useEdit(task);
  const changes = may(task, "tasks:change");

  function detachButton(key: string) {
    const consequence =
      "It becomes a task of its own: it no longer reports to its parent, or counts against that one's budgets.";
    const detach = () => request(() => client.POST("/tasks/{key}/detach", ofTask(key)));
    return (
      changes && (
        <ActionIcon
          size={24}
          aria-label={`Detach ${key}`}
          title="Detach"
          onClick={() => confirm(`Detach ${key}?`, consequence, "Detach", detach)}
        >
          <Unlink />
        </ActionIcon>
      )
    );
  }

  function removeButton({ key }: Relative) {
    const remove = () => edit.mutate({ depends_on: task.depends_on.filter((each) => each !== key) });
    return (
      changes && (
        <ActionIcon size={24} aria-label={`Stop waiting for ${key}`} title="Stop waiting for it" onClick={remove}>
          <X />
        </ActionIcon>
      )
    );
  }

  return (
    <>
      <Kin title="Parent" tasks={parent ? [parent] : []} tool={() => detachButton(task.key)} />
      <Kin title="Children" tasks={children.cards} tool={({ key }) => detachButton(key)} />
      <More query={children.query} />
      <Kin title="Waits for" tasks={prerequisites} tool={removeButton} />
      <Kin title="Needed by" tasks={dependants} />
      {adding ? (
        <Picker
          task={task}
          onChoose={(key) => edit.mutate({ depends_on: [...task.depends_on, key] })}
          onClose={() => setAdding(false)}
        />
      ) : (
        changes && <QuietButton onClick={() => setAdding(true)}>Add a dependency</QuietButton>
      )}
    </>
  );
}

function Kin({ title, tasks, tool }: { title: string; tasks: Relative[]; tool?: (task: Relative) => ReactNode }) {
  return (
    tasks.length > 0 && (
      // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's controls
      <div role="group" aria-label={title}>
        <Text size="xs" c="dimmed" mt={4}>
          {title}
        </Text>
        {tasks.map((each) => (
          <Group key={each.key} gap={6} wrap="nowrap" h={26}>
            <StateIcon task={each} />
            <TaskLink task={each.key} c="inherit" truncate flex={1}>
              <Text span c="dimmed">
                {each.key}
              </Text>{" "}
              {each.title}
            </TaskLink>
            {tool?.(each)}
          </Group>
        ))}
      </div>
    )
  );
}

function Picker({ task, onChoose, onClose }: OfTask & { onChoose: (key: string) => void; onClose: () => void }) {
  const [search, setSearch] = useState("");
  const [q] = useDebouncedValue(search.trim(), 150);
  const { cards } = useCards({ project_id: task.project_id, q: q || undefined, order: "newest", view: "all" });
  const others = cards.filter(({ key }) => key !== task.key && !task.depends_on.includes(key));
  return (
    <Select
      aria-label="Wait for"
      placeholder="Search by title or key"
      size="xs"
      mt={4}
      searchable
      autoFocus
      defaultDropdownOpened
      nothingFoundMessage="No task matches."
      value={null}
      data={others.map(({ key, title }) => ({ value: key, label: `${key} ${title}` }))}
      filter={({ options }) => options}
      onSearchChange={setSearch}
      onOptionSubmit={(key) => {
        onChoose(key);
        onClose();
      }}
      onBlur={onClose}
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      {...keepsEscape}
    />
  );
}
