/** Pins and snoozes. Each change can be undone. */

import { answer, client, ofObjective, ofTask, type Schemas } from "@/api/client";
import { refresh } from "@/api/queries";
import { counted } from "@/ui/format";
import { hideOffer, showError, showOffer } from "@/ui/toasts";

export type Mark = Schemas["MarkView"];
export interface Marked {
  /** A task's key, or an objective's id. */
  key: string;
  mark: Mark | null;
  /** Its title, if it is an objective. */
  objective?: string;
}

/** The open toast, and how each item stood before the changes that it would undo. */
let offer: { id: string; before: Map<string, Marked>; shared: boolean } | undefined;

export const nameOf = (items: Marked[]) =>
  items.length === 1 ? (items[0]?.objective ?? items[0]?.key) : counted(items.length, "task");

/** Both of these give the items that they have changed, as those stood before. */
async function post(item: Marked, verb: "pin" | "unpin" | "unsnooze"): Promise<Marked[]> {
  if (item.objective) await client.POST(`/objectives/{objective_id}/${verb}`, ofObjective(item.key));
  else await client.POST(`/tasks/{key}/${verb}`, ofTask(item.key));
  return [item];
}

async function postSnooze(item: Marked, body: Schemas["Snooze"]): Promise<Marked[]> {
  if (item.objective) {
    await client.POST("/objectives/{objective_id}/snooze", { ...ofObjective(item.key), body });
    return [item];
  }
  const { also_pinned } = await answer(client.POST("/tasks/{key}/snooze", { ...ofTask(item.key), body }));
  return [item, ...also_pinned.map((key) => ({ key, mark: null }))];
}

export const pin = (items: Marked[]) => change(items, "Pinned", (item) => post(item, "pin"));
export const unpin = (items: Marked[]) => change(items, "Unpinned", (item) => post(item, "unpin"));
export const unsnooze = (items: Marked[]) => change(items, "Unsnoozed", (item) => post(item, "unsnooze"));
export const snooze = (items: Marked[], until: Schemas["Snooze"]) =>
  change(items, "Snoozed", (item) => postSnooze(item, until), false);
export const setUnread = (key: string, unread: boolean) =>
  client.POST(`/tasks/{key}/${unread ? "unread" : "read"}`, ofTask(key)).then(() => refresh("change"), showError);

/** Returns whether all of them changed. Changes that are `shared` and come in quick succession have one Undo. */
async function change(items: Marked[], verb: string, apply: (item: Marked) => Promise<Marked[]>, shared = true) {
  const [changed, touched]: [Marked[], Marked[]] = [[], []];
  for (const item of items) {
    await apply(item).then((all) => {
      changed.push(item);
      touched.push(...all);
    }, showError);
  }
  refresh("change");
  if (changed.length > 0) offerUndo(`${verb} ${nameOf(changed)}`, touched, shared);
  return changed.length === items.length;
}

/** Each change gets a new toast, which then stays for its whole time. */
function offerUndo(done: string, touched: Marked[], shared: boolean) {
  const before = new Map(shared && offer?.shared ? offer.before : []);
  const others = [...before.keys()].filter((key) => !touched.some((item) => item.key === key)).length;
  for (const item of touched) if (!before.has(item.key)) before.set(item.key, item);
  if (offer) hideOffer(offer.id);
  const message = others ? `${done}, after ${counted(others, "other change")}` : done;
  const id = showOffer(
    message,
    "Undo",
    () => undo(before.values()),
    () => {
      offer = undefined;
    },
  );
  offer = { id, before, shared };
}

async function undo(items: Iterable<Marked>) {
  for (const item of items) await restore(item).catch(showError);
  refresh("change");
}

async function restore(item: Marked) {
  const { mark } = item;
  if (mark?.snoozed_until) return postSnooze(item, { until: mark.snoozed_until, until_done: mark.until_done });
  if (!mark?.pinned) return post(item, "unpin");
  await post(item, "pin");
  return post(item, "unsnooze");
}
