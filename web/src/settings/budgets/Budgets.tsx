import { Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Wallet } from "lucide-react";
import { Route, Routes } from "react-router";
import { client, type Schemas } from "@/api/client";
import { everyItem, useAdministrator, useAgents, useProjects } from "@/api/directory";
import { useProjectId } from "@/ui/address";
import { counted, money, short } from "@/ui/format";
import { byName, Choice } from "../parts/Choice";
import { Deletion } from "../parts/Deletion";
import { Fields, Form, Row } from "../parts/Form";
import { Found } from "../parts/Found";
import { Meter } from "../parts/Meter";
import { AddLink, Page } from "../parts/Page";
import { Table } from "../parts/Table";
import { useForm } from "../parts/useForm";
import { useGoTo } from "../parts/useGoTo";
import { Limits } from "./Limits";

type Budget = Schemas["BudgetView"];

const LIST = "/settings/budgets";
const SPANS: Record<Schemas["Per"], string> = {
  run: "Each run",
  task: "Each task, with its children",
  day: "Each day (UTC)",
  month: "Each month (UTC)",
  total: "In all",
};
const OWNERS = [
  { value: "project_id", label: "A project" },
  { value: "agent_id", label: "An agent" },
  { value: "task", label: "A task" },
];

const hours = (seconds: number) => (seconds < 3600 ? `${short(seconds / 60)} min` : `${short(seconds / 3600)} h`);

const useBudgets = () =>
  useQuery({
    queryKey: ["settings", "budgets"],
    queryFn: () => everyItem((query) => client.GET("/budgets", { params: { query } })),
  });

function useOwner(): (budget: Budget) => string {
  const owners = [...(useProjects().data ?? []), ...(useAgents().data ?? [])];
  return ({ project_id, agent_id, task }) =>
    task ?? owners.find(({ id }) => id === (project_id ?? agent_id))?.name ?? "Deleted";
}

export function Budgets() {
  const one = (
    <Found among={useBudgets()} noun="budget">
      {(budget) => <OneBudget budget={budget} />}
    </Found>
  );
  return (
    <Routes>
      <Route index Component={BudgetList} />
      <Route path="new" Component={NewBudget} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function BudgetList() {
  return (
    <Page
      title="Budgets"
      hint="When one is used up, its tasks wait until it renews or is raised."
      action={useAdministrator() && <AddLink to={`${LIST}/new`}>New budget</AddLink>}
    >
      <Table
        query={useBudgets()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{ title: "For", cell: useOwner(), below: ({ per }) => SPANS[per] }}
        columns={[
          { title: "Kind", wide: true, cell: ({ task, agent_id }) => (task ? "Task" : agent_id ? "Agent" : "Project") },
          { title: "Limits", cell: (budget) => <Spending budget={budget} /> },
        ]}
        empty={{ icon: Wallet, title: "No budgets", hint: "A budget limits the cost, tokens or time that agents use." }}
      />
    </Page>
  );
}

function Spending({ budget: { spent, max_cost_usd, max_tokens, max_seconds } }: { budget: Budget }) {
  const amounts = [
    { limit: max_cost_usd, used: spent?.cost_usd, say: money, unit: "" },
    { limit: max_tokens, used: spent?.tokens, say: short, unit: " tokens" },
    { limit: max_seconds, used: spent?.seconds, say: hours, unit: " of work" },
  ];
  return (
    <Stack gap={2}>
      {amounts.map(({ limit, used, say, unit }) => {
        if (!limit) return null;
        return used === undefined ? (
          <Text key={unit} size="xs">
            Up to {say(limit) + unit}
          </Text>
        ) : (
          <Meter key={unit} used={used / limit} label={`${say(used)} of ${say(limit)}${unit}`} />
        );
      })}
      {max_cost_usd && spent?.unpriced_calls ? (
        <Text size="xs" c="dimmed">
          Without {counted(spent.unpriced_calls, "call")} of unknown price
        </Text>
      ) : null}
    </Stack>
  );
}

function NewBudget() {
  const [goTo, agents, chosen] = [useGoTo(), useAgents().data, useProjectId()];
  const projects = useProjects().data?.filter(({ archived }) => !archived);
  const form = useForm({
    id: "new-budget",
    saved: {
      owner: "project_id" as "project_id" | "agent_id" | "task",
      per: "month" as Schemas["Per"],
      project_id: chosen ?? projects?.[0]?.id,
      agent_id: agents?.[0]?.id,
      task: "",
    },
    send: ({ values, values: { owner, project_id: _project, agent_id: _agent, task: _task, ...limits } }) =>
      client.POST("/budgets", { body: { ...limits, [owner]: values[owner] } }),
    onDone: () => goTo(LIST),
  });
  const owner = {
    project_id: () => <Choice label="Project" data={byName(projects)} {...form.value<string | null>("project_id")} />,
    agent_id: () => <Choice label="Agent" data={byName(agents)} {...form.value<string | null>("agent_id")} />,
    task: () => <TextInput label="Task" placeholder="TA-12" required {...form.text("task")} />,
  }[form.values.owner];
  return (
    <Page title="New budget" hint="It applies at once, also to turns that are running." back={["Budgets", LIST]}>
      <Form form={form} submit="Create budget">
        <Fields>
          <Choice label="For" data={OWNERS} {...form.value<string | null>("owner")} />
          {owner()}
          <Choice
            label="Counts"
            data={Object.entries(SPANS).map(([value, label]) => ({ value, label }))}
            {...form.value<string | null>("per")}
          />
        </Fields>
        <Fields>
          <Limits form={form} />
        </Fields>
      </Form>
    </Page>
  );
}

function OneBudget({ budget }: { budget: Budget }) {
  const [owner, administrator, path] = [useOwner()(budget), useAdministrator(), { budget_id: budget.id }];
  const form = useForm({
    id: budget.id,
    saved: budget,
    send: ({ changes, header }) => client.PATCH("/budgets/{budget_id}", { params: { path, header }, body: changes }),
  });
  return (
    <Page title={`Budget for ${owner}`} hint={SPANS[budget.per]} back={["Budgets", LIST]}>
      <Form form={form} readOnly={!administrator}>
        <Fields>
          {budget.spent && (
            <Row label="Used so far">
              <Spending budget={budget} />
            </Row>
          )}
          <Limits form={form} />
        </Fields>
      </Form>
      {administrator && (
        <Fields>
          <Deletion
            noun="budget"
            name={`the budget for ${owner}`}
            consequence="Tasks that wait for it go on."
            send={() => client.DELETE("/budgets/{budget_id}", { params: { path } })}
            list={LIST}
          />
        </Fields>
      )}
    </Page>
  );
}
