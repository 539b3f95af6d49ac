import { Switch, TextInput } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { Route, Routes } from "react-router";
import { client } from "@/api/client";
import { useAdministrator } from "@/api/directory";
import { ProjectsChoice } from "../parts/Choice";
import { Deletion } from "../parts/Deletion";
import { Fields, Form, Row } from "../parts/Form";
import { Found } from "../parts/Found";
import { useAccounts, useProjectNames } from "../parts/lists";
import { AddLink, Page } from "../parts/Page";
import { Table } from "../parts/Table";
import { type Binder, useForm } from "../parts/useForm";
import { useGoTo } from "../parts/useGoTo";
import { Credential, KINDS, type Kind } from "./Credential";
import { type Account, Standing, Windows } from "./Standing";

const LIST = "/settings/accounts";

export function Accounts() {
  const one = (
    <Found among={useAccounts()} noun="account">
      {(account) => <OneAccount account={account} />}
    </Found>
  );
  return (
    <Routes>
      <Route index Component={AccountList} />
      <Route path="new" Component={NewAccount} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function AccountList() {
  const projectNames = useProjectNames();
  return (
    <Page
      title="Accounts"
      hint="The keys and subscriptions that sign agents in to their providers."
      action={useAdministrator() && <AddLink to={`${LIST}/new`}>New account</AddLink>}
    >
      <Table
        query={useAccounts()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{ title: "Account", cell: ({ name }) => name, below: ({ kind }) => KINDS[kind].label }}
        columns={[
          {
            title: "Serves",
            wide: true,
            cell: ({ server, project_ids }) => (server ? projectNames(project_ids) || "No project yet" : "Your tasks"),
          },
          { title: "Usage", wide: true, cell: (account) => <Windows account={account} brief /> },
          { title: "State", cell: (account) => <Standing account={account} /> },
        ]}
        empty={{ icon: KeyRound, title: "No accounts yet", hint: "A task that needs one waits until there is one." }}
      />
    </Page>
  );
}

function Grants({ form }: { form: Binder }) {
  return (
    <ProjectsChoice
      label="Granted to"
      description="Anyone who can run a task in these projects can have its agent read the key."
      {...form.value<string[]>("project_ids")}
    />
  );
}

function NewAccount() {
  const goTo = useGoTo();
  const form = useForm({
    id: "new-account",
    saved: { name: "", kind: "anthropic_api_key" as Kind, secret: "", server: false, project_ids: [] as string[] },
    secret: ["secret"],
    send: ({ values }) =>
      client.POST("/accounts", { body: { ...values, project_ids: values.server ? values.project_ids : [] } }),
    onDone: () => goTo(LIST),
  });
  return (
    <Page title="New account" back={["Accounts", LIST]}>
      <Form form={form} submit="Add account">
        <Fields>
          <TextInput label="Name" required {...form.text("name")} />
          <Credential form={form} kind={form.values.kind} among={Object.keys(KINDS) as Kind[]} />
          {useAdministrator() && (
            <Switch
              label="Server account"
              description="It serves everyone's tasks in the projects that it is granted to. Otherwise it serves only yours."
              {...form.toggle("server")}
            />
          )}
          {form.values.server && <Grants form={form} />}
        </Fields>
      </Form>
    </Page>
  );
}

function OneAccount({ account }: { account: Account }) {
  const [changeable, path] = [useAdministrator(), { account_id: account.id }];
  const form = useForm({
    id: account.id,
    saved: { ...account, secret: "" },
    secret: ["secret"],
    send: ({ changes, header }) => client.PATCH("/accounts/{account_id}", { params: { path, header }, body: changes }),
  });
  const hint = `${KINDS[account.kind].label}, ${account.server ? "shared by the server" : "for your tasks"}`;
  return (
    <Page title={account.name} hint={hint} back={["Accounts", LIST]}>
      <Fields>
        <Row label="State" description={account.refusal}>
          <Standing account={account} />
        </Row>
        <Row label="Usage">
          <Windows account={account} />
        </Row>
      </Fields>
      {changeable && (
        <>
          <Form form={form}>
            <Fields>
              <TextInput label="Name" {...form.text("name")} />
              <Credential form={form} kind={account.kind} />
              {account.server && <Grants form={form} />}
            </Fields>
          </Form>
          <Fields>
            <Deletion
              noun="account"
              name={account.name}
              consequence="Stoker stops using its key, which stays valid at the provider."
              send={() => client.DELETE("/accounts/{account_id}", { params: { path } })}
              list={LIST}
            />
          </Fields>
        </>
      )}
    </Page>
  );
}
