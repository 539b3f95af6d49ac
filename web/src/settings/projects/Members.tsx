import { ActionIcon, Button, Group, Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Trash2, Users } from "lucide-react";
import { useState } from "react";
import { api, client, type Schemas } from "@/api/client";
import { everyItem, type Project, useAdministrator } from "@/api/directory";
import { confirm } from "@/ui/confirm";
import { byName } from "../parts/Choice";
import { Panel } from "../parts/Page";
import { Table } from "../parts/Table";
import { Roles, useRoles } from "./Roles";

type Member = Schemas["MemberView"];
const ONE_MEMBER = "/projects/{project_id}/members/{user_id}";

export function Members({ project }: { project: Project }) {
  const [administrator, project_id] = [useAdministrator(), project.id];
  const members = useQuery({
    queryKey: ["members", project_id],
    queryFn: () =>
      everyItem((query) => client.GET("/projects/{project_id}/members", { params: { path: { project_id }, query } })),
  });
  const roles = useRoles(project_id).data?.map(({ name }) => name) ?? [];
  const [put, removal] = [api.useMutation("put", ONE_MEMBER), api.useMutation("delete", ONE_MEMBER)];
  const give = (user_id: string, role: string) =>
    put.mutate({ params: { path: { project_id, user_id } }, body: { role } });
  const askToRemove = ({ name, user_id }: Member) =>
    confirm(`Remove ${name}?`, "They lose the project at once, their own tasks too. The tasks stay.", "Remove", () =>
      removal.mutate({ params: { path: { project_id, user_id } } }),
    );
  const roleOf = ({ name, user_id, role }: Member) =>
    administrator ? (
      <Select
        size="xs"
        w={{ base: 130, sm: 180 }}
        aria-label={`Role of ${name}`}
        allowDeselect={false}
        data={roles}
        value={role}
        onChange={(chosen) => chosen && give(user_id, chosen)}
      />
    ) : (
      role
    );
  const remover = (member: Member) => (
    <ActionIcon aria-label={`Remove ${member.name}`} display="flex" onClick={() => askToRemove(member)}>
      <Trash2 />
    </ActionIcon>
  );
  return (
    <>
      <Panel title="Members" hint="Administrators may do everything here, whether or not they are members.">
        <Table
          query={members}
          rowKey={({ user_id }) => user_id}
          name={{ title: "Person", cell: ({ name }) => name }}
          columns={[{ title: "Role", cell: roleOf }]}
          action={administrator ? remover : undefined}
          empty={{ icon: Users, title: "No members", hint: "Only administrators see this project." }}
        />
        {administrator && members.data && <NewMember members={members.data} roles={roles} onAdd={give} />}
      </Panel>
      <Roles projectId={project_id} />
    </>
  );
}

interface NewMemberProps {
  members: Member[];
  roles: string[];
  onAdd: (userId: string, role: string) => void;
}

function NewMember({ members, roles, onAdd }: NewMemberProps) {
  const [chosen, choose] = useState<string | null>(null);
  const [role, setRole] = useState("developer");
  const users = useQuery({
    queryKey: ["users"],
    queryFn: () => everyItem((query) => client.GET("/users", { params: { query } })),
  });
  const others = users.data?.filter(({ id }) => !members.some(({ user_id }) => user_id === id));
  const user = others?.find(({ id }) => id === chosen);
  return (
    <Group gap="xs">
      <Select
        key={members.length}
        flex="1 1 12rem"
        aria-label="Person to add"
        placeholder="Choose a person"
        searchable
        nothingFoundMessage="Nobody else. Invite people under Users."
        data={byName(others)}
        value={user?.id ?? null}
        onChange={choose}
      />
      <Select
        w={150}
        aria-label="Their role"
        allowDeselect={false}
        data={roles}
        value={role}
        onChange={(name) => name && setRole(name)}
      />
      <Button disabled={!user} onClick={() => user && onAdd(user.id, role)}>
        Add member
      </Button>
    </Group>
  );
}
