import { Badge, Button, Group, Text } from "@mantine/core";
import { Bot } from "lucide-react";
import { Link, Route, Routes } from "react-router";
import { client, type Schemas } from "@/api/client";
import { type Agent, useAdministrator, useAgents } from "@/api/directory";
import { useLinkTo, useParameter, useProjectId } from "@/ui/address";
import { spoken } from "@/ui/format";
import { Deletion } from "../parts/Deletion";
import { Fields, Form, Row } from "../parts/Form";
import { Found } from "../parts/Found";
import { useProjectNames, useTemplates } from "../parts/lists";
import { AddLink, Page, Panel } from "../parts/Page";
import { Table } from "../parts/Table";
import { useForm } from "../parts/useForm";
import { useGoTo } from "../parts/useGoTo";
import { AgentFields } from "./AgentFields";
import { PROVIDERS } from "./words";

const LIST = "/settings/agents";
const BLANK: Schemas["NewAgent"] = {
  name: "",
  provider: "claude-code",
  permissions: { read: true, write: true, shell: true, network: true },
};

export function Agents() {
  const one = (
    <Found among={useAgents()} noun="agent">
      {(agent) => <OneAgent agent={agent} />}
    </Found>
  );
  return (
    <Routes>
      <Route index Component={AgentList} />
      <Route path="new" Component={NewAgent} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function AgentList() {
  const [administrator, projectNames] = [useAdministrator(), useProjectNames()];
  return (
    <Page
      title="Agents"
      hint="An agent is a provider with a role and permissions. A change applies from its next turn."
      action={administrator && <AddLink to={`${LIST}/new`}>New agent</AddLink>}
    >
      <Table
        query={useAgents()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{
          title: "Agent",
          cell: ({ name }) => name,
          below: ({ role }) => (
            <Text inherit lineClamp={1}>
              {role}
            </Text>
          ),
        }}
        columns={[
          {
            title: "Provider",
            cell: ({ provider, model }) => (
              <>
                {PROVIDERS[provider].label}
                <Text size="xs" c="dimmed">
                  {model}
                </Text>
              </>
            ),
          },
          {
            title: "Projects",
            wide: true,
            cell: ({ project_ids, organization_lead }) => (
              <Group gap="xs">
                {organization_lead && <Badge>Organization's lead</Badge>}
                {projectNames(project_ids) || (!organization_lead && <Text c="dimmed">None</Text>)}
              </Group>
            ),
          },
          { title: "Working", cell: ({ working_on, max_parallel }) => `${working_on.length} of ${max_parallel}` },
        ]}
        empty={{ icon: Bot, title: "No agents yet", hint: "A task needs one to run." }}
      />
      {administrator && <Templates />}
    </Page>
  );
}

function Templates() {
  const linkTo = useLinkTo();
  const { data: templates } = useTemplates();
  return (
    templates && (
      <Panel title="Templates" hint="Each fills in a role and permissions, which you can then change.">
        <Fields>
          {templates.map(({ name, role, expertise }) => (
            <Row key={name} label={role} description={expertise}>
              <Button
                component={Link}
                to={linkTo(`${LIST}/new`, { template: name })}
                variant="default"
                aria-label={`Use the ${name} template`}
              >
                Use
              </Button>
            </Row>
          ))}
        </Fields>
      </Panel>
    )
  );
}

function NewAgent() {
  const [goTo, [wanted], project] = [useGoTo(), useParameter("template"), useProjectId()];
  const template = useTemplates().data?.find(({ name }) => name === wanted);
  const form = useForm({
    id: "new-agent",
    saved: { ...BLANK, ...template, name: spoken(template?.name ?? ""), project_ids: project ? [project] : [] },
    // An emptied limit is left out, and so takes the API's default.
    send: ({ values }) =>
      client.POST("/agents", {
        body: Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null)) as typeof values,
      }),
    onDone: () => goTo(LIST),
  });
  return (
    <Page title="New agent" hint={template && `From the ${template.name} template.`} back={["Agents", LIST]}>
      <Form form={form} submit="Create agent">
        <AgentFields form={form} />
      </Form>
    </Page>
  );
}

function OneAgent({ agent }: { agent: Agent }) {
  const [administrator, path] = [useAdministrator(), { agent_id: agent.id }];
  const form = useForm({
    id: agent.id,
    saved: agent,
    send: ({ changes, header }) => client.PATCH("/agents/{agent_id}", { params: { path, header }, body: changes }),
  });
  const hint = agent.demo && "A demo project's agent runs with no isolation, so it cannot be changed.";
  return (
    <Page title={agent.name} hint={hint} back={["Agents", LIST]}>
      <Form form={form} readOnly={!administrator || agent.demo}>
        <AgentFields form={form} />
      </Form>
      {administrator && (
        <Fields>
          <Deletion
            noun="agent"
            name={agent.name}
            consequence="Its tasks stay, with no assignee."
            send={() => client.DELETE("/agents/{agent_id}", { params: { path } })}
            list={LIST}
          />
        </Fields>
      )}
    </Page>
  );
}
