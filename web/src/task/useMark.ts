import { useDocumentVisibility } from "@mantine/hooks";
import { useEffect } from "react";
import { api, ofTask } from "@/api/client";
import type { Task } from "@/api/tasks";
import { setUnread } from "@/tasks/marks";

/** The reader's pin and snooze. Seeing the task marks it read, but one marked unread meanwhile stays so until it moves. */
export function useMark({ key, turns, state }: Task) {
  const { data, refetch } = api.useQuery("get", "/tasks/{key}/mark", ofTask(key));
  const visible = useDocumentVisibility() === "visible";
  // biome-ignore lint/correctness/useExhaustiveDependencies: a task that moves while it is open has been seen too
  useEffect(() => {
    if (visible)
      refetch({ cancelRefetch: false }).then(({ data: mark }) => (mark?.unread ? setUnread(key, false) : undefined));
  }, [key, turns, state, visible, refetch]);
  return data ?? null;
}
