/** Pins and snoozes. Each change can be undone, and those made in quick succession share one toast. */

import { answer, client, ofTask, type Schemas } from "@/api/client";
import { refresh } from "@/api/queries";
import { counted } from "@/ui/format";
import { showError, showOffer } from "@/ui/toasts";

export type Mark = Schemas["MarkView"];
export interface Marked {
  key: string;
  mark: Mark | null;
}

/** How each task stood before the changes that the open toast would undo. */
const before = new Map<string, Mark | null>();

const post = (key: string, verb: "pin" | "unpin" | "unsnooze" | "read" | "unread") =>
  answer(client.POST(`/tasks/{key}/${verb}`, ofTask(key)));
const postSnooze = (key: string, body: Schemas["Snooze"]) =>
  answer(client.POST("/tasks/{key}/snooze", { ...ofTask(key), body }));

export const pin = (tasks: Marked[]) => change(tasks, "Pinned", (key) => post(key, "pin"));
export const unpin = (tasks: Marked[]) => change(tasks, "Unpinned", (key) => post(key, "unpin"));
export const unsnooze = (tasks: Marked[]) => change(tasks, "Unsnoozed", (key) => post(key, "unsnooze"));
export const snooze = (tasks: Marked[], until: Schemas["Snooze"]) =>
  change(tasks, "Snoozed", (key) => postSnooze(key, until));
export const setUnread = (key: string, unread: boolean) =>
  post(key, unread ? "unread" : "read").then(() => refresh("change"), showError);

/** Returns whether all of them changed. */
async function change(tasks: Marked[], verb: string, apply: (key: string) => Promise<Mark>): Promise<boolean> {
  const changed: string[] = [];
  for (const { key, mark } of tasks) {
    await apply(key).then(() => {
      changed.push(key);
      if (!before.has(key)) before.set(key, mark);
    }, showError);
  }
  refresh("change");
  if (changed.length > 0) {
    const what = changed.length === 1 ? changed[0] : counted(changed.length, "task");
    const earlier = before.size - changed.length;
    const message = `${verb} ${what}${earlier ? `, after ${counted(earlier, "other change")}` : ""}`;
    showOffer(message, "Undo", undo, "marks", () => before.clear());
  }
  return changed.length === tasks.length;
}

async function undo() {
  const undone = [...before];
  before.clear();
  for (const [key, mark] of undone) await restore(key, mark).catch(showError);
  refresh("change");
}

async function restore(key: string, mark: Mark | null) {
  if (mark?.snoozed_until) return postSnooze(key, { until: mark.snoozed_until, until_done: mark.until_done });
  if (!mark?.pinned) return post(key, "unpin");
  await post(key, "pin");
  return post(key, "unsnooze");
}
