import { TextInput } from "@mantine/core";
import { useNavigate } from "react-router";
import { api, ofTask } from "@/api/client";
import { useAssignees } from "@/api/directory";
import { usePlace } from "@/task/place";
import type { OfTask } from "@/task/slots/types";
import { useLinkTo } from "@/ui/address";
import { showOffer } from "@/ui/toasts";
import { useDraft } from "@/ui/useDraft";
import { AgentsField, DialogForm, Instructions } from "./parts";

export function SaveObjective({ task }: OfTask) {
  const [navigate, linkTo, agents] = [useNavigate(), useLinkTo(), useAssignees(task.project_id)];
  const [, setDialog] = usePlace("dialog");
  const [draft, setDraft, forget] = useDraft(`${task.key}:objective`, {
    title: task.title,
    description: task.description,
    agent_ids: task.agent_id ? [task.agent_id] : [],
  });
  const edit = (fields: Partial<typeof draft>) => setDraft({ ...draft, ...fields });
  const agent_ids = draft.agent_ids.filter((id) => agents.some((agent) => agent.id === id));
  const save = api.useMutation("post", "/tasks/{key}/objective", {
    meta: { quiet: true },
    onSuccess({ id }) {
      forget();
      setDialog(null, true);
      showOffer("Saved the objective", "Open", () => navigate(linkTo("/objectives", { objective: id })));
    },
  });
  return (
    <DialogForm
      submit="Save objective"
      sending={save}
      hint="It keeps the branches, variables and attachments, and none of the results. Everyone who works in the project will see it."
      onSubmit={() => save.mutate({ ...ofTask(task.key), body: { ...draft, agent_ids } })}
    >
      <TextInput
        label="Title"
        required
        data-autofocus
        value={draft.title}
        onChange={({ target }) => edit({ title: target.value })}
      />
      <Instructions value={draft.description} onChange={(description) => edit({ description })} />
      <AgentsField
        description="A launch starts one task for each. With none, whoever is idle takes it."
        agents={agents}
        value={agent_ids}
        onChange={(ids) => edit({ agent_ids: ids })}
      />
    </DialogForm>
  );
}
