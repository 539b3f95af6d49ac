import { Alert, Button, Menu, MultiSelect, Switch, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown, Webhook as WebhookIcon } from "lucide-react";
import { Route, Routes } from "react-router";
import { api, client, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Standing } from "@/notifications/Outcome";
import { ProjectsChoice } from "@/settings/parts/Choice";
import { Deletion } from "@/settings/parts/Deletion";
import { Fields, Form, Row } from "@/settings/parts/Form";
import { Found } from "@/settings/parts/Found";
import { AddLink, Page } from "@/settings/parts/Page";
import { Table } from "@/settings/parts/Table";
import { type Binder, useForm } from "@/settings/parts/useForm";
import { useGoTo } from "@/settings/parts/useGoTo";
import { showOnce } from "@/settings/users/showOnce";
import { confirm } from "@/ui/confirm";
import { counted, fullTime } from "@/ui/format";
import { Deliveries } from "./Deliveries";

type Webhook = Schemas["WebhookView"];

const LIST = "/settings/webhooks";
const EVENTS: Schemas["WebhookEvent"][] = [
  "task.created",
  "task.started",
  "task.approval_requested",
  "task.question_asked",
  "task.held",
  "task.failed",
  "task.completed",
  "task.done",
  "task.landed",
  "task.commented",
  "task.deleted",
];

const useWebhooks = () =>
  useQuery({
    queryKey: ["webhooks"],
    queryFn: () => everyItem((query) => client.GET("/webhooks", { params: { query } })),
  });

function showSecret({ name, secret }: Schemas["WebhookWithSecret"]) {
  const advice = "It is not shown again. Give it to the receiver's Standard Webhooks library, which checks each call.";
  showOnce(`Signing secret of ${name}`, advice, "Signing secret", secret);
}

export function Webhooks() {
  const one = (
    <Found among={useWebhooks()} noun="webhook">
      {(webhook) => <OneWebhook webhook={webhook} />}
    </Found>
  );
  return (
    <Routes>
      <Route index element={<WebhookList />} />
      <Route path="new" element={<NewWebhook />} />
      <Route path=":id" element={one} />
    </Routes>
  );
}

function WebhookList() {
  const some = (chosen: string[], noun: string) => (chosen.length ? counted(chosen.length, noun) : `All ${noun}s`);
  return (
    <Page
      title="Webhooks"
      hint="Signed calls to your own systems as tasks move. They carry keys and states, and no text."
      action={<AddLink to={`${LIST}/new`}>New webhook</AddLink>}
    >
      <Table
        query={useWebhooks()}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}`}
        name={{ title: "Webhook", cell: ({ name }) => name, below: ({ destination }) => destination }}
        columns={[
          { title: "Events", wide: true, cell: ({ events }) => some(events, "event") },
          { title: "Projects", wide: true, cell: ({ project_ids }) => some(project_ids, "project") },
          { title: "Latest delivery", cell: (webhook) => <Standing of={webhook} /> },
        ]}
        empty={{ icon: WebhookIcon, title: "No webhooks", hint: "Have Stoker call CI, a tracker or a bot." }}
      />
    </Page>
  );
}

function WebhookFields({ form, destination }: { form: Binder; destination?: string }) {
  const all = (path: string, words: string) => (form.get<string[]>(path).length ? undefined : words);
  return (
    <>
      <TextInput label="Name" required {...form.text("name")} />
      <TextInput
        label="Address"
        description={
          destination ? "Its path may hold a token, so it is hidden. Type one to replace it." : "Where to POST."
        }
        placeholder={destination ? `${destination}/…` : "https://ci.example.com/stoker"}
        required={!destination}
        autoComplete="off"
        {...form.text("url")}
      />
      <MultiSelect
        label="Events"
        placeholder={all("events", "All events")}
        data={EVENTS}
        {...form.value<Schemas["WebhookEvent"][]>("events")}
      />
      <ProjectsChoice
        label="Projects"
        placeholder={all("project_ids", "All projects")}
        {...form.value<string[]>("project_ids")}
      />
    </>
  );
}

function NewWebhook() {
  const goTo = useGoTo();
  const form = useForm({
    id: "webhook",
    saved: { name: "", url: "", events: [], project_ids: [] },
    secret: ["url"],
    send: ({ values }) => client.POST("/webhooks", { body: values }),
    onDone(webhook) {
      goTo(`${LIST}/${webhook.id}`);
      showSecret(webhook);
    },
  });
  return (
    <Page title="New webhook" back={["Webhooks", LIST]}>
      <Form form={form} submit="Create webhook">
        <Fields>
          <WebhookFields form={form} />
        </Fields>
      </Form>
    </Page>
  );
}

function OneWebhook({ webhook }: { webhook: Webhook }) {
  const path = { webhook_id: webhook.id };
  const form = useForm({
    id: webhook.id,
    saved: { ...webhook, url: "" },
    secret: ["url"],
    send: ({ changes, header }) => client.PATCH("/webhooks/{webhook_id}", { params: { path, header }, body: changes }),
  });
  return (
    <Page title={webhook.name} back={["Webhooks", LIST]}>
      {webhook.disabled_reason && (
        <Alert color="red" p="xs">
          Stoker turned this webhook off. {webhook.disabled_reason}
        </Alert>
      )}
      <Form form={form}>
        <Fields>
          <Switch
            label="On"
            description="Events that happen while it is off are not kept."
            {...form.toggle("enabled")}
          />
          <WebhookFields form={form} destination={webhook.destination} />
        </Fields>
      </Form>
      <Fields>
        <Rotation webhook={webhook} />
        <Deletion
          noun="webhook"
          name={webhook.name}
          consequence="Its deliveries go with it, and none is tried again."
          send={() => client.DELETE("/webhooks/{webhook_id}", { params: { path } })}
          list={LIST}
        />
      </Fields>
      <Deliveries webhook={webhook} />
    </Page>
  );
}

function Rotation({ webhook: { id, old_secret_expires_at: until } }: { webhook: Webhook }) {
  const rotation = api.useMutation("post", "/webhooks/{webhook_id}/secret", { gcTime: 0, onSuccess: showSecret });
  const rotate = (overlap_hours: number, consequence: string) => () =>
    confirm("Rotate the signing secret?", consequence, "Rotate", () =>
      rotation.mutate({ params: { path: { webhook_id: id } }, body: { overlap_hours } }),
    );
  const overlap = until && Date.parse(until) > Date.now() && `The old one signs too, until ${fullTime(until)}.`;
  return (
    <Row label="Signing secret" description={overlap || "It was shown once, when it was made."}>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" rightSection={<ChevronDown />} loading={rotation.isPending}>
            Rotate
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={rotate(24, "The receiver has a day to take up the new one.")}>
            Keep the old one for a day
          </Menu.Item>
          <Menu.Item onClick={rotate(0, "The receiver refuses every call until it has the new one.")}>
            End the old one now
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Row>
  );
}
