import { client, type Schemas } from "@/api/client";
import { refresh } from "@/api/queries";
import { confirm } from "@/ui/confirm";
import { showError } from "@/ui/toasts";

export const CONSEQUENCE = "Files that git ignores, such as installed dependencies, are not kept.";

/** One that was kept for work that no checkpoint holds goes only by force. */
export function confirmRemoval(key: string, { state, note }: Schemas["SandboxLife"]) {
  const force = state === "kept";
  const remove = () =>
    client
      .DELETE("/tasks/{key}/sandbox", { params: { path: { key }, query: { force } } })
      .then(() => refresh("change"), showError);
  if (force) confirm(`Destroy the unsaved work of ${key}?`, note ?? "", "Remove anyway", remove);
  else {
    const saved = "Its work is checkpointed first, and it is rebuilt when the task next needs it.";
    confirm(`Remove the sandbox of ${key}?`, `${saved} ${CONSEQUENCE}`, "Remove", remove);
  }
}
