import { useMutation } from "@tanstack/react-query";
import { client, ofTask, type Schemas } from "@/api/client";
import type { Task } from "@/api/tasks";

/** Makes a call whose refusal is shown in a toast. */
export function useRequest() {
  const { mutate, isPending } = useMutation({ mutationFn: (call: () => Promise<unknown>) => call() });
  return { request: (call: () => Promise<unknown>) => mutate(call), isPending };
}

/** Edits the task as it is on screen. With `quiet`, the caller shows the refusal. */
export const useEdit = (task: Task, quiet = false) =>
  useMutation({
    meta: { quiet },
    mutationFn: (body: Schemas["TaskEdit"]) => client.PATCH("/tasks/{key}", { ...ofTask(task.key), body }),
    // So that the old value does not show again until the task is next read.
    onSuccess: ({ data }, _body, _result, { client: queries }) =>
      queries.setQueryData(["get", "/tasks/{key}", ofTask(task.key)], data),
  });

/** For a control that has its own use for Escape, which would otherwise close the drawer. */
export const keepsEscape = { "data-mantine-stop-propagation": true };
