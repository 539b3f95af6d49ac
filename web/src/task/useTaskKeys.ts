import { useWindowEvent } from "@mantine/hooks";
import type { Task } from "@/api/tasks";
import { may } from "@/tasks/allowed";
import { type Mark, pin, unpin } from "@/tasks/marks";
import { openSnooze } from "@/tasks/Snooze";
import { isShortcut } from "@/ui/keys";
import { useDeletion } from "./menuItems";

export function useTaskKeys(task: Task, mark: Mark | null, frame: () => HTMLElement | null) {
  const remove = useDeletion(task);
  const marked = [{ key: task.key, mark }];
  const find = (selector: string) => frame()?.querySelector<HTMLElement>(selector);
  const keys: Record<string, () => unknown> = {
    r: () => find("[data-reply]")?.focus(),
    e: () => find("h2 [data-edit]")?.click(),
    p: () => (mark?.pinned ? unpin : pin)(marked),
    s: () => openSnooze(marked),
    Delete: () => may(task, "tasks:delete") && remove(),
  };
  useWindowEvent("keydown", (event) => {
    const action = /^[1-9]$/.test(event.key)
      ? () => find(`[role=tablist] [data-pane]:nth-child(${event.key})`)?.click()
      : keys[event.key];
    if (!action || !frame() || !isShortcut(event)) return;
    event.preventDefault();
    action();
  });
}
