import { Checkbox, Table, Text } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import { type ApiError, api, type Schemas } from "@/api/client";
import { type Agent, useAdministrator, useAgents } from "@/api/directory";
import { refresh } from "@/api/queries";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Page } from "../parts/Page";
import classes from "../parts/parts.module.css";
import { PERMISSIONS, PROVIDERS } from "./words";

const TITLES = [...PERMISSIONS.map(({ label }) => label), "Require approval"];

export function Permissions() {
  return (
    <Page title="Permissions" hint="What each agent may do. Stoker refuses a combination that it could not enforce.">
      <div className={classes.card}>
        <Loaded query={useAgents()}>
          {(agents) =>
            agents.length === 0 ? (
              <Empty icon={ShieldCheck} title="No agents yet" hint="Each agent gets a row here." />
            ) : (
              <Table className={`${classes.table} ${classes.matrix}`} horizontalSpacing="md" verticalSpacing={8}>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>Agent</Table.Th>
                    {TITLES.map((title) => (
                      <Table.Th key={title}>{title}</Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {agents.map((agent) => (
                    <AgentRow key={agent.id} agent={agent} />
                  ))}
                </Table.Tbody>
              </Table>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

function AgentRow({ agent }: { agent: Agent }) {
  const edit = api.useMutation("patch", "/agents/{agent_id}", {
    meta: { quiet: true },
    // Pending until the new version is read, since the next click must name it.
    onSuccess: () => refresh("change"),
  });
  const fixed = !useAdministrator() || agent.demo;
  const asked = edit.isPending ? edit.variables.body : {};
  const params = { path: { agent_id: agent.id }, header: { "if-match": `"${agent.version}"` } };
  const box = (label: string, checked: boolean | undefined, body: Schemas["AgentEdit"]) => (
    <Table.Td key={label}>
      <Checkbox
        size="xs"
        display="inline-block"
        aria-label={`${label}: ${agent.name}`}
        checked={checked}
        disabled={fixed}
        aria-disabled={edit.isPending || undefined}
        onChange={() => edit.isPending || edit.mutate({ params, body })}
      />
    </Table.Td>
  );
  const error = edit.error as ApiError | null;
  return (
    <>
      <Table.Tr style={error ? { borderBottom: 0 } : undefined}>
        <Table.Td>
          <Text fw={500}>{agent.name}</Text>
          <Text size="xs" c="dimmed">
            {PROVIDERS[agent.provider].label}
          </Text>
        </Table.Td>
        {PERMISSIONS.map(({ name, label }) =>
          box(label, asked.permissions?.[name] ?? agent.permissions[name], {
            permissions: { [name]: !agent.permissions[name] },
          }),
        )}
        {box("Require approval", asked.require_approval ?? agent.require_approval, {
          require_approval: !agent.require_approval,
        })}
      </Table.Tr>
      {error && (
        <Table.Tr>
          <Table.Td colSpan={TITLES.length + 1} pt={0}>
            <Text role="alert" size="xs" c="var(--mantine-color-error)">
              {error.faults[0]?.message ?? error.message}
            </Text>
          </Table.Td>
        </Table.Tr>
      )}
    </>
  );
}
