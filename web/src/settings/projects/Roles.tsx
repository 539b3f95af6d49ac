import { Button, Checkbox, Table as Grid, Group, Menu, Stack, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, ShieldCheck, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { everyItem, useAdministrator } from "@/api/directory";
import { confirm } from "@/ui/confirm";
import { spoken } from "@/ui/format";
import { Refusal } from "@/ui/Loaded";
import { Panel } from "../parts/Page";
import { Table } from "../parts/Table";

type Role = Schemas["RoleView"];
type Grant = Schemas["Grant"];

const ONE_ROLE = "/projects/{project_id}/roles/{name}";
const MEANINGS = {
  view: "Read a task. Every other permission includes it.",
  create: "Make, fork and import tasks.",
  change: "Edit and move tasks, and share one's own.",
  execute: "Start, stop and steer agents.",
  approve: "Approve runs, accept results and land them.",
  delete: "Delete one's own tasks.",
  terminal: "Open a terminal in the sandbox.",
};
const VERBS = Object.keys(MEANINGS) as (keyof typeof MEANINGS)[];

export const useRoles = (project_id: string) =>
  useQuery({
    queryKey: ["roles", project_id],
    queryFn: () =>
      everyItem((query) => client.GET("/projects/{project_id}/roles", { params: { path: { project_id }, query } })),
  });

function described({ permissions }: Role) {
  const everywhere = VERBS.filter((verb) => permissions.includes(`tasks:${verb}_any`));
  const plain = VERBS.filter((verb) => permissions.includes(`tasks:${verb}`) && !everywhere.includes(verb));
  const sentences = [plain.join(", "), everywhere.length > 0 && `on every task: ${everywhere.join(", ")}`];
  return sentences.flatMap((each) => (each ? spoken(each) : [])).join(". ");
}

export function Roles({ projectId: project_id }: { projectId: string }) {
  const [administrator, roles, removal] = [
    useAdministrator(),
    useRoles(project_id),
    api.useMutation("delete", ONE_ROLE),
  ];
  const taken = roles.data?.map(({ name }) => name) ?? [];
  const edit = (role?: Role) =>
    modals.open({
      modalId: "role",
      title: role ? `The role ${role.name}` : "New role",
      size: "lg",
      children: <RoleForm projectId={project_id} role={role} taken={taken} />,
    });
  const askToRemove = ({ name }: Role) =>
    confirm(`Remove ${name}?`, "Its members must have been given another role.", "Remove", () =>
      removal.mutate({ params: { path: { project_id, name } } }),
    );
  const menu = (role: Role) =>
    !role.built_in && (
      <>
        <Menu.Item leftSection={<Pencil />} onClick={() => edit(role)}>
          Edit…
        </Menu.Item>
        <Menu.Item leftSection={<Trash2 />} onClick={() => askToRemove(role)}>
          Remove…
        </Menu.Item>
      </>
    );
  const adder = (
    <Button variant="default" leftSection={<Plus />} onClick={() => edit()}>
      New role
    </Button>
  );
  return (
    <Panel title="Roles" hint="They apply to a member's own tasks and to shared ones." action={administrator && adder}>
      <Table
        query={roles}
        rowKey={({ name }) => name}
        name={{ title: "Role", cell: ({ name }) => name, below: described }}
        columns={[{ title: "Kind", wide: true, cell: ({ built_in }) => (built_in ? "Built in" : "Custom") }]}
        menu={administrator ? menu : undefined}
        empty={{ icon: ShieldCheck, title: "No roles" }}
      />
    </Panel>
  );
}

function RoleForm({ projectId, role, taken }: { projectId: string; role?: Role; taken: string[] }) {
  const [name, setName] = useState(role?.name ?? "");
  const [permissions, setPermissions] = useState<Grant[]>(role?.permissions ?? ["tasks:view"]);
  const save = api.useMutation("put", ONE_ROLE, { meta: { quiet: true }, onSuccess: () => modals.close("role") });
  const clash = !role && taken.includes(name);
  const box = (grant: Grant, implied = false) => (
    <Grid.Td>
      <Checkbox
        aria-label={grant}
        styles={{ body: { justifyContent: "center" } }}
        disabled={implied}
        checked={implied || permissions.includes(grant)}
        onChange={({ target }) =>
          setPermissions(target.checked ? [...permissions, grant] : permissions.filter((each) => each !== grant))
        }
      />
    </Grid.Td>
  );
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate({ params: { path: { project_id: projectId, name } }, body: { permissions } });
      }}
    >
      <Stack gap="sm">
        {!role && (
          <TextInput
            label="Name"
            placeholder="reviewer"
            required
            data-autofocus
            maxLength={40}
            value={name}
            error={clash && "The project has a role of that name."}
            onChange={({ target }) => setName(target.value.toLowerCase().replace(/[^a-z0-9_-]/g, "-"))}
          />
        )}
        <Grid horizontalSpacing={4} verticalSpacing={6}>
          <Grid.Thead>
            <Grid.Tr>
              <Grid.Th fw={500}>Permission</Grid.Th>
              {["Own and shared", "Every task"].map((title) => (
                <Grid.Th key={title} fw={500} ta="center">
                  {title}
                </Grid.Th>
              ))}
            </Grid.Tr>
          </Grid.Thead>
          <Grid.Tbody>
            {VERBS.map((verb) => (
              <Grid.Tr key={verb}>
                <Grid.Td>
                  {spoken(verb)}
                  <Text size="xs" c="dimmed">
                    {MEANINGS[verb]}
                  </Text>
                </Grid.Td>
                {box(`tasks:${verb}`, permissions.includes(`tasks:${verb}_any`))}
                {box(`tasks:${verb}_any`)}
              </Grid.Tr>
            ))}
          </Grid.Tbody>
        </Grid>
        <Refusal error={save.error} />
        <Group justify="flex-end">
          <Button type="submit" disabled={clash || permissions.length === 0} loading={save.isPending}>
            Save role
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
