import { Button, Menu, Stack, TextInput, Tooltip } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { Mail, Plus, Send } from "lucide-react";
import { api, client } from "@/api/client";
import { everyItem, useAdministrator } from "@/api/directory";
import { Form } from "@/settings/parts/Form";
import { Panel } from "@/settings/parts/Page";
import { SECRET } from "@/settings/parts/Rows";
import { Table } from "@/settings/parts/Table";
import { useForm } from "@/settings/parts/useForm";
import { confirm } from "@/ui/confirm";
import { Standing } from "./Outcome";

const DIALOG = "new-channel";

export const ofChannel = (channel_id: string) => ({ params: { path: { channel_id } } });

export const useChannels = () =>
  useQuery({
    queryKey: ["channels"],
    queryFn: () => everyItem((query) => client.GET("/me/channels", { params: { query } })),
  });

export function Channels({ emailRefusal }: { emailRefusal: string | null }) {
  const channels = useChannels();
  const add = api.useMutation("post", "/me/channels");
  const edit = api.useMutation("patch", "/me/channels/{channel_id}");
  const test = api.useMutation("post", "/me/channels/{channel_id}/test");
  const remove = api.useMutation("delete", "/me/channels/{channel_id}");
  const actions = (
    <>
      {!channels.data?.some(({ destination }) => destination === "Email") && (
        <Tooltip label={emailRefusal} disabled={!emailRefusal} multiline maw={280}>
          <Button
            variant="default"
            leftSection={<Mail />}
            disabled={!!emailRefusal}
            loading={add.isPending}
            onClick={() => add.mutate({ body: { address: "email" } })}
          >
            Email me
          </Button>
        </Tooltip>
      )}
      <Button
        leftSection={<Plus />}
        onClick={() => modals.open({ modalId: DIALOG, title: "New channel", children: <NewChannel /> })}
      >
        New channel
      </Button>
    </>
  );
  return (
    <Panel title="Channels" hint="Places outside Stoker where you are notified." action={actions}>
      <Table
        query={channels}
        rowKey={({ id }) => id}
        name={{
          title: "Channel",
          cell: ({ name }) => name,
          below: ({ name, destination }) => name !== destination && destination,
        }}
        columns={[{ title: "Latest message", cell: (channel) => <Standing of={channel} /> }]}
        empty={{ icon: Send, title: "No channels", hint: "Add Slack, email, Telegram or another service." }}
        menu={({ id, name, enabled }) => (
          <>
            <Menu.Item onClick={() => test.mutate(ofChannel(id))}>Send a test</Menu.Item>
            <Menu.Item onClick={() => edit.mutate({ ...ofChannel(id), body: { enabled: !enabled } })}>
              Turn {enabled ? "off" : "on"}
            </Menu.Item>
            <Menu.Item
              color="red"
              onClick={() =>
                confirm(`Remove ${name}?`, "Its address is erased.", "Remove", () => remove.mutate(ofChannel(id)))
              }
            >
              Remove
            </Menu.Item>
          </>
        )}
      />
    </Panel>
  );
}

function NewChannel() {
  const form = useForm({
    id: "channel",
    saved: { address: "", name: null as string | null },
    secret: ["address"],
    send: ({ values }) => client.POST("/me/channels", { body: values }),
    onDone: () => modals.close(DIALOG),
  });
  const which = useAdministrator()
    ? "any Apprise URL"
    : "an Apprise URL of a hosted service, or of a server that an administrator has listed";
  return (
    <Form form={form} submit="Add channel">
      <Stack gap="sm">
        <TextInput
          label="Address"
          description={`A webhook of Slack, Discord or Google Chat, or ${which}. It is never shown again.`}
          placeholder="https://hooks.slack.com/services/…"
          data-autofocus
          required
          {...SECRET}
          {...form.text("address")}
        />
        <TextInput label="Name" placeholder="Optional" {...form.text("name", null)} />
      </Stack>
    </Form>
  );
}
