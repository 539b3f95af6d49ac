import { Button, Code, Group, Menu, SegmentedControl, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Send } from "lucide-react";
import { api, client, type Schemas } from "@/api/client";
import { errorOf, Outcome } from "@/notifications/Outcome";
import { usePages } from "@/screens/usePages";
import { Panel } from "@/settings/parts/Page";
import { Table } from "@/settings/parts/Table";
import { Ago } from "@/ui/Ago";
import { useParameter } from "@/ui/address";
import { fullTime, nearTime } from "@/ui/format";
import { More } from "@/ui/More";

type Delivery = Schemas["DeliveryView"];

const STATES = [
  { value: "", label: "All" },
  { value: "pending", label: "Pending" },
  { value: "failed", label: "Failed" },
];

const eventOf = ({ payload }: Delivery) => `${payload?.type}`;
const taskOf = ({ payload }: Delivery) => (payload?.data as { task?: string } | undefined)?.task;

export function Deliveries({ webhook }: { webhook: Schemas["WebhookView"] }) {
  const path = { webhook_id: webhook.id };
  const [state, setState] = useParameter<Delivery["state"]>("deliveries");
  const { items, query } = usePages(["deliveries", webhook.id, state], (cursor, signal) =>
    client.GET("/webhooks/{webhook_id}/deliveries", { params: { path, query: { cursor, state, limit: 30 } }, signal }),
  );
  const ping = api.useMutation("post", "/webhooks/{webhook_id}/test");
  const again = api.useMutation("post", "/webhooks/{webhook_id}/deliveries/{delivery_id}/redeliver");
  const actions = (
    <>
      <SegmentedControl
        size="xs"
        aria-label="Show"
        data={STATES}
        value={state ?? ""}
        onChange={(chosen) => setState(chosen as Delivery["state"], true)}
      />
      <Button variant="default" leftSection={<Send />} onClick={() => ping.mutate({ params: { path } })}>
        Send a test
      </Button>
    </>
  );
  return (
    <Panel title="Deliveries" hint="Kept for 30 days." action={actions}>
      <Table
        query={{ data: query.data && items, error: query.error }}
        rowKey={({ id }) => id}
        name={{ title: "Event", cell: eventOf, below: taskOf }}
        columns={[
          { title: "Result", cell: (delivery) => <Result delivery={delivery} /> },
          { title: "Attempts", wide: true, cell: ({ attempts }) => attempts.length },
          { title: "When", wide: true, cell: ({ created_at }) => <Ago time={created_at} /> },
        ]}
        empty={{ icon: Send, title: state ? `No ${state} deliveries` : "Nothing sent yet" }}
        menu={(delivery) => (
          <>
            <Menu.Item
              onClick={() => modals.open({ title: delivery.id, size: "lg", children: <Details delivery={delivery} /> })}
            >
              Body and attempts
            </Menu.Item>
            <Menu.Item
              disabled={!webhook.enabled}
              onClick={() => again.mutate({ params: { path: { ...path, delivery_id: delivery.id } } })}
            >
              Send again
            </Menu.Item>
          </>
        )}
      />
      <More query={query} />
    </Panel>
  );
}

function Result({ delivery }: { delivery: Delivery }) {
  const error = errorOf(delivery);
  return (
    <>
      <Outcome delivery={delivery} />
      <Text size="xs" c="dimmed">
        {error} {error && delivery.due_at && `Next try ${nearTime(delivery.due_at)}.`}
      </Text>
    </>
  );
}

function Details({ delivery: { payload, attempts } }: { delivery: Delivery }) {
  return (
    <Stack gap="xs">
      <Code block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
        {JSON.stringify(payload, null, 2)}
      </Code>
      {attempts.map(({ at, status, error, milliseconds }) => (
        <Group key={at} justify="space-between" gap="xs">
          <Text>{error ?? `It answered ${status}.`}</Text>
          <Text size="xs" c="dimmed">
            {fullTime(at)} · {milliseconds} ms
          </Text>
        </Group>
      ))}
    </Stack>
  );
}
