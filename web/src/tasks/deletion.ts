import { ApiError, client } from "@/api/client";
import { refresh } from "@/api/queries";
import { confirm } from "@/ui/confirm";
import { counted } from "@/ui/format";
import { showError } from "@/ui/toasts";

/** Asks, and asks again before it destroys work that has not landed. */
export function confirmDeletion(keys: string[], onDeleted?: () => void) {
  const consequence = "The agent is stopped, and the conversation and files are erased. This cannot be undone.";
  confirm(`Delete ${named(keys)}?`, consequence, "Delete", () => remove(keys, false, onDeleted));
}

const named = (keys: string[]) => (keys.length === 1 ? keys[0] : counted(keys.length, "task"));

async function remove(keys: string[], force: boolean, onDeleted?: () => void) {
  const refused = new Map<string, string>();
  let deleted = 0;
  for (const key of keys) {
    try {
      await client.DELETE("/tasks/{key}", { params: { path: { key }, query: { force } } });
      deleted += 1;
    } catch (error) {
      if (error instanceof ApiError && error.status === 409 && !force) refused.set(key, error.message);
      else showError(error as Error);
    }
  }
  if (deleted === keys.length) onDeleted?.();
  refresh("change");
  if (refused.size > 0) {
    const left = [...refused.keys()];
    const reasons = [...refused.values()].slice(0, 5).join(" ");
    confirm(`Delete ${named(left)} anyway?`, reasons, "Delete anyway", () => remove(left, true, onDeleted));
  }
}
