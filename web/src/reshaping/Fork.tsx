import { NativeSelect, Radio, Stack } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, ofTask, type Schemas } from "@/api/client";
import { agentOption, useAssignees } from "@/api/directory";
import type { OfTask } from "@/task/slots/types";
import { Loaded } from "@/ui/Loaded";
import { Markdown } from "@/ui/Markdown";
import { DialogForm, TurnField, useLinkToTask } from "./parts";
import { useTurns } from "./queries";

export function Fork({ task }: OfTask) {
  const [navigate, linkTo, agents] = [useNavigate(), useLinkToTask(), useAssignees(task.project_id)];
  const turns = useTurns(task.key).data ?? [];
  const [chosen, choose] = useState(task.agent_id);
  const [turn, setTurn] = useState<number | null>(null);
  const [context, setContext] = useState<Schemas["Context"]>("full");
  const agent_id = (agents.find(({ id }) => id === chosen) ?? agents[0])?.id;
  const fork = api.useMutation("post", "/tasks/{key}/fork", {
    meta: { quiet: true },
    onSuccess: ({ key }) => navigate(linkTo(key), { replace: true }),
  });
  return (
    <DialogForm
      submit="Fork"
      sending={fork}
      refusal={task.actions.fork}
      hint={`The fork is a task of its own, and waits for your follow-up. ${task.key} stays as it is.`}
      onSubmit={() => fork.mutate({ ...ofTask(task.key), body: { agent_id, turn, context } })}
    >
      <TurnField
        label="Fork at"
        none="The end, with the files as they are now"
        needsFiles
        turns={turns}
        value={turn}
        onChange={setTurn}
      />
      <NativeSelect
        label="Agent and provider"
        data={agents.map(agentOption)}
        value={agent_id ?? ""}
        onChange={({ target }) => choose(target.value)}
      />
      <Radio.Group label="Context" value={context} onChange={(value) => setContext(value as typeof context)}>
        <Stack gap="xs" mt={8}>
          <Radio
            value="full"
            label="Full task history"
            description="Every instruction and reply, word for word. Best when the exact wording matters."
          />
          <Radio
            value="compact"
            label="Compact handoff"
            description="The agent writes a short summary to start from, and keeps the full record in files."
          />
        </Stack>
      </Radio.Group>
    </DialogForm>
  );
}

export function Handoff({ task }: OfTask) {
  return (
    <Loaded query={api.useQuery("get", "/tasks/{key}/handoff", ofTask(task.key))}>
      {({ text }) => <Markdown>{text.replace(/^#+ *Handoff *\n/i, "")}</Markdown>}
    </Loaded>
  );
}
