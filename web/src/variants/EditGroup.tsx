import { TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client } from "@/api/client";
import { DialogForm } from "@/reshaping/parts";
import { usePlace } from "@/task/place";
import type { OfTask } from "@/task/slots/types";
import { TasksField } from "@/tasks/NewTask";
import { Loaded } from "@/ui/Loaded";
import { type Group, keysOf, useGroup } from "./queries";

/** For a task in no group, it makes one. */
export function EditGroup({ task }: OfTask) {
  const query = useGroup(task.group_id);
  if (!task.group_id) return <Form task={task} />;
  return <Loaded query={query}>{(group) => <Form task={task} group={group} />}</Loaded>;
}

function Form({ task, group }: OfTask & { group?: Group }) {
  const [, setDialog] = usePlace("dialog");
  // The version that the form was filled from, so that a variant that joins meanwhile is not dropped.
  const [{ version, ...body }, setDraft] = useState({
    name: group?.name ?? task.title,
    tasks: group ? keysOf(group) : [task.key],
    version: group?.version,
  });
  const edit = (fields: Partial<typeof body>) => setDraft({ ...body, ...fields, version });
  const save = useMutation({
    meta: { quiet: true },
    mutationFn: async (): Promise<unknown> =>
      group
        ? client.PATCH("/groups/{group_id}", {
            params: { path: { group_id: group.id }, header: { "if-match": `"${version}"` } },
            body,
          })
        : client.POST("/groups", { body }),
    onSuccess: () => setDialog(null, true),
  });
  return (
    <DialogForm
      submit="Save"
      sending={save}
      refusal={group?.refusal ?? (body.tasks.length < (group ? 1 : 2) && "Add a task to compare it with.")}
      hint="A task that is in another group leaves that one."
      onSubmit={save.mutate}
    >
      <TextInput
        label="Name"
        required
        data-autofocus
        value={body.name}
        onChange={({ target }) => edit({ name: target.value })}
      />
      <TasksField
        label="Variants"
        projectId={task.project_id}
        keys={body.tasks}
        onChange={(tasks) => edit({ tasks })}
      />
    </DialogForm>
  );
}
