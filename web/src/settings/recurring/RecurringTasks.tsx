import { Badge, Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Pause, Play, Repeat } from "lucide-react";
import { Route, Routes, useNavigate } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";
import { useProjectsWith } from "@/tasks/allowed";
import { useProjectId, withTask } from "@/ui/address";
import { nearTime, timeZone } from "@/ui/format";
import { TaskLink } from "@/ui/TaskLink";
import { showOffer } from "@/ui/toasts";
import { byName, Choice } from "../parts/Choice";
import { Deletion } from "../parts/Deletion";
import { Fields, Form } from "../parts/Form";
import { Found } from "../parts/Found";
import { useProjectNames } from "../parts/lists";
import { AddLink, Page } from "../parts/Page";
import { Table } from "../parts/Table";
import { useForm } from "../parts/useForm";
import { useGoTo } from "../parts/useGoTo";
import { Firings } from "./Firings";
import { RecurringFields, withoutBlankCriteria } from "./RecurringFields";

type Recurring = Schemas["RecurringView"];

const LIST = "/settings/recurring";
const ONE = "/recurring-tasks/{recurring_id}";

const useRecurring = () =>
  useQuery({
    queryKey: ["recurring-tasks"],
    queryFn: () => everyItem((query) => client.GET("/recurring-tasks", { params: { query } })),
  });

const timing = ({ in_words, time_zone }: Recurring) => in_words + (time_zone === timeZone ? "" : ` (${time_zone})`);

export function RecurringTasks() {
  const one = (
    <Found among={useRecurring()} noun="recurring task">
      {(recurring) => <OneRecurring recurring={recurring} />}
    </Found>
  );
  return (
    <Routes>
      <Route index Component={RecurringList} />
      <Route path="new" Component={NewRecurring} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function RecurringList() {
  const projectNames = useProjectNames();
  return (
    <Page
      title="Recurring tasks"
      hint="Each makes and starts a task on a schedule."
      action={useProjectsWith("tasks:create").length > 0 && <AddLink to={`${LIST}/new`}>New recurring task</AddLink>}
    >
      <Table
        query={useRecurring()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{ title: "Task", cell: ({ title }) => title, below: timing }}
        columns={[
          { title: "Project", wide: true, cell: ({ project_id }) => projectNames([project_id]) },
          {
            title: "Last",
            wide: true,
            cell: ({ last_firing: last }) =>
              last?.task ? (
                <TaskLink task={last.task} />
              ) : (
                <Text c="dimmed">{!last ? "Never" : last.skipped ? "Skipped" : nearTime(last.due_at)}</Text>
              ),
          },
          {
            title: "Next",
            cell: ({ paused, next_times: [next] }) =>
              paused ? <Badge variant="default">Paused</Badge> : next && nearTime(next),
          },
        ]}
        empty={{ icon: Repeat, title: "No recurring tasks", hint: "Such as updating the dependencies every Monday." }}
      />
    </Page>
  );
}

function NewRecurring() {
  const [goTo, projects, chosen] = [useGoTo(), useProjectsWith("tasks:create"), useProjectId()];
  const blank: Schemas["NewRecurring"] = {
    project_id: (projects.find(({ id }) => id === chosen) ?? projects[0])?.id ?? "",
    title: "",
    cron: "0 9 * * mon",
    time_zone: timeZone,
    priority: "normal",
    acceptance_criteria: [],
    base_branches: {},
    variables: {},
  };
  const form = useForm({
    id: "new-recurring",
    saved: blank,
    send: ({ values }) => client.POST("/recurring-tasks", { body: withoutBlankCriteria(values) }),
    onDone: () => goTo(LIST),
  });
  return (
    <Page
      title="New recurring task"
      hint="Its tasks are yours, and use your accounts."
      back={["Recurring tasks", LIST]}
    >
      <Form form={form} submit="Create recurring task">
        <RecurringFields form={form}>
          <Choice
            label="Project"
            data={byName(projects)}
            {...form.value<string | null>("project_id")}
            onChange={(id) => {
              form.set("project_id", id);
              form.set("agent_id", null);
              form.set("base_branches", {});
            }}
          />
        </RecurringFields>
      </Form>
    </Page>
  );
}

function OneRecurring({ recurring }: { recurring: Recurring }) {
  const { id, title, allowed, editable, version } = recurring;
  const path = { recurring_id: id };
  const params = { path, header: { "if-match": `"${version}"` } };
  const form = useForm({
    id,
    saved: recurring,
    send: ({ changes, header }) => client.PATCH(ONE, { params: { path, header }, body: withoutBlankCriteria(changes) }),
  });
  const hint = `${timing(recurring)}, in ${useProjectNames()([recurring.project_id])}.`;
  return (
    <Page
      title={title}
      hint={editable ? hint : `${hint} Only its author can edit it.`}
      back={["Recurring tasks", LIST]}
      action={allowed.includes("tasks:execute") && <Controls params={params} paused={recurring.paused} />}
    >
      {recurring.last_firing && <Firings id={id} />}
      <Form form={form} readOnly={!editable}>
        <RecurringFields form={form} />
      </Form>
      {allowed.includes("tasks:delete") && (
        <Fields>
          <Deletion
            noun="recurring task"
            name={title}
            consequence="The tasks that it made stay."
            send={() => client.DELETE(ONE, { params })}
            list={LIST}
          />
        </Fields>
      )}
    </Page>
  );
}

function Controls({ params, paused }: { params: { path: { recurring_id: string } }; paused: boolean }) {
  const navigate = useNavigate();
  const edit = api.useMutation("patch", ONE);
  const run = api.useMutation("post", `${ONE}/run`, {
    onSuccess: ({ key }) => showOffer(`Started ${key}`, "Open", () => navigate(withTask(key))),
  });
  return (
    <>
      <Button
        variant="default"
        leftSection={paused ? <Play /> : <Pause />}
        loading={edit.isPending}
        onClick={() => edit.mutate({ params, body: { paused: !paused } })}
      >
        {paused ? "Resume" : "Pause"}
      </Button>
      <Button variant="default" loading={run.isPending} onClick={() => run.mutate({ params })}>
        Run now
      </Button>
    </>
  );
}
