import { Badge, Button, Group, NativeSelect, Radio, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { agentOption, useAssignees } from "@/api/directory";
import { nearTime, spoken } from "@/ui/format";
import { Loaded, Refusal } from "@/ui/Loaded";
import { useEdit } from "../editing";
import { usePlace } from "../place";
import type { OfTask } from "../slots/types";

export function Switch({ task }: OfTask) {
  const [, setDialog] = usePlace("dialog");
  const agents = useAssignees(task.project_id, task.agent_id);
  const [agentId, setAgentId] = useState(task.agent_id ?? "");
  const [accountId, setAccountId] = useState<string>();
  const params = { path: { key: task.key }, query: { agent_id: agentId || undefined, limit: 1000 } };
  const accounts = api.useQuery("get", "/tasks/{key}/accounts", { params });
  const edit = useEdit(task, true);
  const [old, next] = [task.agent_id, agentId].map((id) => agents.find((each) => each.id === id));
  const otherProvider = old && next && old.provider !== next.provider;
  const body = { ...(next !== old && { agent_id: agentId }), ...(accountId && { account_id: accountId }) };

  return (
    <Stack gap="sm">
      <NativeSelect
        label="Agent and provider"
        value={agentId}
        data={[...(task.agent_id ? [] : [{ value: "", label: "Automatic" }]), ...agents.map(agentOption)]}
        onChange={({ target }) => {
          setAgentId(target.value);
          setAccountId(undefined);
        }}
      />
      <Loaded query={accounts}>
        {({ items }) => (
          <Radio.Group
            label="Account"
            value={accountId ?? items.find((each) => each.current)?.id ?? ""}
            onChange={setAccountId}
          >
            <Stack gap="xs" mt={6}>
              {items.length === 0 && <Text c="dimmed">There is no account to choose for this agent.</Text>}
              {items.map((account) => (
                <Radio
                  key={account.id}
                  value={account.id}
                  label={<Name account={account} own={next === old} />}
                  description={factsOf(account)}
                />
              ))}
            </Stack>
          </Radio.Group>
        )}
      </Loaded>
      <Refusal error={edit.error} />
      <Group wrap="nowrap">
        <Text c="dimmed" flex={1}>
          {task.actions.switch ??
            (otherProvider
              ? "The next turn starts a new session, which is told the conversation so far. The files stay."
              : "It applies from the next turn. The conversation and the files stay as they are.")}
        </Text>
        <Button
          flex="none"
          disabled={!!task.actions.switch || Object.keys(body).length === 0}
          loading={edit.isPending}
          onClick={() => edit.mutate(body, { onSuccess: () => setDialog(null, true) })}
        >
          Switch {otherProvider ? "provider" : next === old ? "account" : "agent"}
        </Button>
      </Group>
    </Stack>
  );
}

function Name({ account, own }: { account: Schemas["TaskAccount"]; own: boolean }) {
  return (
    <Group component="span" gap={6}>
      {account.name}
      {account.current && own && <Badge component="span">Current</Badge>}
      {account.refusal && (
        <Badge component="span" color="red" title={account.refusal}>
          Sign-in expired or refused
        </Badge>
      )}
    </Group>
  );
}

function factsOf({ server, windows, limited_until: until }: Schemas["TaskAccount"]): string {
  const used = windows.map(
    ({ name, used }) => typeof used === "number" && `${spoken(name)}: ${Math.round(used * 100)}% used`,
  );
  const limited = until && Date.parse(until) > Date.now() && `Limited until ${nearTime(until)}`;
  return [server ? "Server account" : "Your account", ...used, limited].filter(Boolean).join(" · ");
}
