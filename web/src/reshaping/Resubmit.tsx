import { Checkbox, TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api, ofTask } from "@/api/client";
import { useAssignees } from "@/api/directory";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { useAttachments } from "@/ui/Attachments";
import { useDraft } from "@/ui/useDraft";
import { AgentsField, DialogForm, Instructions, useLinkToTask } from "./parts";

export function Resubmit({ task }: OfTask) {
  const [navigate, linkTo, agents] = [useNavigate(), useLinkToTask(), useAssignees(task.project_id)];
  const name = `${task.key}:resubmit`;
  const [draft, setDraft, forget] = useDraft(name, {
    title: task.title,
    description: task.description,
    agent_ids: task.agent_id ? [task.agent_id] : [],
    as_variant: may(task, "tasks:change"),
  });
  const attachments = useAttachments(name);
  const edit = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const agent_ids = draft.agent_ids.filter((id) => agents.some((agent) => agent.id === id));
  const resubmit = api.useMutation("post", "/tasks/{key}/resubmit", {
    meta: { quiet: true },
    onSuccess({ tasks: [first] }) {
      forget();
      attachments.clear();
      if (first) navigate(linkTo(first.key), { replace: true });
    },
  });
  const body = { ...draft, agent_ids, attachment_ids: attachments.ids, start: may(task, "tasks:execute") };
  return (
    <DialogForm
      submit={agent_ids.length > 1 ? `Launch ${agent_ids.length} tasks` : "Launch"}
      sending={resubmit}
      refusal={agents.length > 0 && agent_ids.length === 0 && "Choose at least one agent."}
      hint="Its attachments come along. A new one replaces one of the same name."
      attachments={attachments}
      onSubmit={() => resubmit.mutate({ ...ofTask(task.key), body })}
    >
      <AgentsField
        description="Each starts afresh, on the same branches and with the same variables."
        agents={agents}
        value={agent_ids}
        onChange={(ids) => edit({ agent_ids: ids })}
      />
      <TextInput label="Title" required value={draft.title} onChange={({ target }) => edit({ title: target.value })} />
      <Instructions value={draft.description} onChange={(description) => edit({ description })} />
      <Checkbox
        label={task.group_id ? "Add as variants to this group" : `Add as variants of ${task.key}`}
        description="Variants share a row of tabs, and can be compared and judged."
        checked={draft.as_variant}
        onChange={({ target }) => edit({ as_variant: target.checked })}
      />
    </DialogForm>
  );
}
