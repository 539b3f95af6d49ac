import { Badge, Button, Menu, NativeSelect, Stack, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api, client } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Ago } from "@/ui/Ago";
import { confirm } from "@/ui/confirm";
import { fullTime } from "@/ui/format";
import { Form } from "../parts/Form";
import { Panel } from "../parts/Page";
import { Table } from "../parts/Table";
import { useForm } from "../parts/useForm";
import { showOnce } from "./showOnce";

const DIALOG = "new-token";
const DAY_MS = 86_400_000;
const LIVES = [
  ...["7", "30", "90", "365"].map((value) => ({ value, label: `In ${value} days` })),
  { value: "", label: "Never" },
];

export function Tokens() {
  const tokens = useQuery({
    queryKey: ["tokens"],
    queryFn: () => everyItem((query) => client.GET("/tokens", { params: { query } })),
  });
  const revoke = api.useMutation("delete", "/tokens/{token_id}");
  const add = (
    <Button
      variant="default"
      leftSection={<Plus />}
      onClick={() => modals.open({ modalId: DIALOG, title: "New token", children: <NewToken /> })}
    >
      New token
    </Button>
  );
  return (
    <Panel
      title="API tokens"
      hint="A token acts as you: in the API, over MCP, and for the stoker command."
      action={add}
    >
      <Table
        query={tokens}
        rowKey={({ id }) => id}
        name={{ title: "Token", cell: ({ name }) => name }}
        columns={[
          { title: "Made", wide: true, cell: ({ created_at }) => <Ago time={created_at} /> },
          { title: "Expires", cell: ({ expires_at }) => <Expiry time={expires_at} /> },
        ]}
        empty={{ icon: KeyRound, title: "No tokens" }}
        menu={({ id, name }) => (
          <Menu.Item
            color="red"
            onClick={() =>
              confirm(`Revoke ${name}?`, "Whatever uses it is refused from now on.", "Revoke", () =>
                revoke.mutate({ params: { path: { token_id: id } } }),
              )
            }
          >
            Revoke
          </Menu.Item>
        )}
      />
    </Panel>
  );
}

function Expiry({ time }: { time: string | null }) {
  if (!time) return "Never";
  return Date.parse(time) < Date.now() ? <Badge color="gray">Expired</Badge> : fullTime(time);
}

function NewToken() {
  // Fixed, so that sending again after an outage is the same request.
  const [opened] = useState(Date.now);
  const form = useForm({
    id: "token",
    saved: { name: "", days: "90" },
    send({ values: { name, days } }) {
      const expires_at = days ? new Date(opened + Number(days) * DAY_MS).toISOString() : null;
      return client.POST("/tokens", { body: { name, expires_at } });
    },
    onDone({ name, token }) {
      modals.close(DIALOG);
      const advice = `It is not shown again. Send it as a bearer token, or give it to: stoker connect ${location.origin}`;
      showOnce(`Token ${name}`, advice, "Token", token);
    },
  });
  return (
    <Form form={form} submit="Make token">
      <Stack gap="sm">
        <TextInput label="Name" description="What it is for." data-autofocus required {...form.text("name")} />
        <NativeSelect label="Expires" data={LIVES} {...form.text("days")} />
      </Stack>
    </Form>
  );
}
