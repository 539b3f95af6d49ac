import { Badge, Group, Menu, Switch, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Users as People } from "lucide-react";
import { Route, Routes, useNavigate } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Ago } from "@/ui/Ago";
import { useLinkTo } from "@/ui/address";
import { confirm } from "@/ui/confirm";
import { nearTime } from "@/ui/format";
import { Fields, Form } from "../parts/Form";
import { Found } from "../parts/Found";
import { AddLink, Page } from "../parts/Page";
import { Table } from "../parts/Table";
import { type FormState, useForm } from "../parts/useForm";
import { showOnce } from "./showOnce";

type User = Schemas["UserView"];

const LIST = "/settings/users";

export const useUsers = () =>
  useQuery({ queryKey: ["users"], queryFn: () => everyItem((query) => client.GET("/users", { params: { query } })) });

export function Users() {
  const users = useUsers();
  const one = (
    <Found among={users} noun="user">
      {(user) => <EditUser key={user.id} user={user} />}
    </Found>
  );
  return (
    <Routes>
      <Route index Component={UserList} />
      <Route path="new" Component={InviteUser} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function showLink(name: string, { url, expires_at }: Schemas["LinkView"]) {
  const advice = `Hand it over yourself: Stoker sends no email. It works once, until ${nearTime(expires_at)}, and is not shown again.`;
  showOnce(`Link for ${name}`, advice, "Link", url);
}

function UserList() {
  const edit = api.useMutation("patch", "/users/{user_id}");
  const remove = api.useMutation("delete", "/users/{user_id}");
  const reset = api.useMutation("post", "/users/{user_id}/invitation", { gcTime: 0 });
  const menu = ({ id, name, state }: User) => {
    const params = { path: { user_id: id } };
    const disabled = state === "disabled";
    const lost = "Their tokens, roles, personal secrets and personal accounts go for good. Their tasks stay.";
    return (
      <>
        {!disabled && (
          <Menu.Item onClick={() => reset.mutate({ params }, { onSuccess: (link) => showLink(name, link) })}>
            {state === "invited" ? "Make a new invitation" : "Reset password"}
          </Menu.Item>
        )}
        <Menu.Item onClick={() => edit.mutate({ params, body: { disabled: !disabled } })}>
          {disabled ? "Enable" : "Disable"}
        </Menu.Item>
        <Menu.Item
          color="red"
          onClick={() => confirm(`Remove ${name}?`, lost, "Remove", () => remove.mutate({ params }))}
        >
          Remove
        </Menu.Item>
      </>
    );
  };
  return (
    <Page
      title="Users"
      hint="Administrators may do everything. Everyone else needs a role in a project."
      action={<AddLink to={`${LIST}/new`}>Invite</AddLink>}
    >
      <Table
        query={useUsers()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{ title: "User", cell: ({ name }) => name, below: ({ email }) => email ?? "No email address" }}
        columns={[
          { title: "Status", cell: (user) => <Standing user={user} /> },
          {
            title: "Signs in with",
            wide: true,
            cell: ({ has_password, single_sign_on }) =>
              [has_password && "Password", single_sign_on && "Single sign-on"].filter(Boolean).join(", ") || "A link",
          },
          {
            title: "Signed in",
            wide: true,
            cell: (user) => (user.signed_in_at ? <Ago time={user.signed_in_at} /> : "Never"),
          },
        ]}
        empty={{ icon: People, title: "No users" }}
        menu={menu}
      />
    </Page>
  );
}

function Standing({ user: { administrator, state } }: { user: User }) {
  return (
    <Group gap={4}>
      {administrator && <Badge>Administrator</Badge>}
      {state === "invited" && <Badge color="yellow">Invited</Badge>}
      {state === "disabled" && <Badge color="red">Disabled</Badge>}
      {state === "active" && !administrator && "Active"}
    </Group>
  );
}

function InviteUser() {
  const [navigate, linkTo] = [useNavigate(), useLinkTo()];
  const form = useForm({
    id: "user:new",
    saved: { name: "", email: "", administrator: false },
    send: ({ values }) => client.POST("/users", { body: values }),
    onDone({ name, invitation }) {
      navigate(linkTo(LIST));
      showLink(name, invitation);
    },
  });
  return (
    <Page
      title="Invite a user"
      hint="You get a link to hand over. Give them roles in each project."
      back={["Users", LIST]}
    >
      <Form form={form} submit="Make invitation">
        <UserFields form={form} inviting />
      </Form>
    </Page>
  );
}

function EditUser({ user }: { user: User }) {
  const form = useForm({
    id: user.id,
    saved: user,
    send: ({ changes, header }) =>
      client.PATCH("/users/{user_id}", { params: { path: { user_id: user.id }, header }, body: changes }),
  });
  return (
    <Page title={user.name} back={["Users", LIST]} action={<Standing user={user} />}>
      <Form form={form}>
        <UserFields form={form} />
      </Form>
    </Page>
  );
}

function UserFields({ form, inviting }: { form: Pick<FormState, "text" | "toggle">; inviting?: boolean }) {
  return (
    <Fields>
      <TextInput
        label="Name"
        description="Shown on their tasks and comments."
        autoComplete="off"
        required={inviting}
        {...form.text("name")}
      />
      <TextInput
        label="Email"
        description="What they sign in with, also through single sign-on."
        inputMode="email"
        autoComplete="off"
        required={inviting}
        {...form.text("email")}
      />
      <Switch
        label="Administrator"
        description="Sees every task, and changes every setting and user."
        {...form.toggle("administrator")}
      />
    </Fields>
  );
}
