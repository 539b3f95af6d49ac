import { Alert, Anchor, Button, Divider, Group, Menu, Radio, Stack, Text, Title } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Eye, Lock, type LucideIcon, TriangleAlert, Users } from "lucide-react";
import { useState } from "react";
import { api, ofTask, type Schemas } from "@/api/client";
import type { Task } from "@/api/tasks";
import { usePlace } from "@/task/place";
import { Detail } from "@/task/sections/Detail";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { Loaded, Refusal } from "@/ui/Loaded";
import { showDone } from "@/ui/toasts";
import classes from "./sharing.module.css";
import { ViewerContent } from "./ViewerContent";

type Choice = Schemas["Sharing"];

const CHOICES: Record<Choice, { label: string; icon: LucideIcon; meaning: string }> = {
  private: {
    label: "Private",
    icon: Lock,
    meaning: "Only its owner, and people whose role reaches every task of the project.",
  },
  view_only: {
    label: "Shared (view only)",
    icon: Eye,
    meaning: "Teammates read the conversation and results, and comment. They cannot run, change or approve anything.",
  },
  shared: {
    label: "Shared",
    icon: Users,
    meaning: "Teammates open the whole task, and work in it as far as their role allows.",
  },
};

export const mayShare = (task: Task) => may(task, "share");

export function SharingItem({ task }: OfTask) {
  const [, open] = usePlace("dialog");
  const Icon = CHOICES[task.sharing].icon;
  return (
    mayShare(task) && (
      <Menu.Item leftSection={<Icon />} onClick={() => open("sharing")}>
        Sharing…
      </Menu.Item>
    )
  );
}

export function SharingRows({ task }: OfTask) {
  const [, open] = usePlace("dialog");
  const { label } = CHOICES[task.sharing];
  return (
    <>
      <Detail label="Owner">{task.owner}</Detail>
      <Detail label="Sharing">
        {mayShare(task) ? (
          <Anchor component="button" inherit onClick={() => open("sharing")}>
            {label}
          </Anchor>
        ) : (
          label
        )}
      </Detail>
    </>
  );
}

export function SharingDialog({ task }: OfTask) {
  const query = api.useQuery("get", "/tasks/{key}/sharing", ofTask(task.key));
  return <Loaded query={query}>{(saved) => <Choices taskKey={task.key} saved={saved} />}</Loaded>;
}

function Choices({ taskKey, saved }: { taskKey: string; saved: Schemas["SharingView"] }) {
  const [, open] = usePlace("dialog");
  const [picked, pick] = useState<Choice | null>(null);
  const choice = picked ?? saved.sharing;
  const save = api.useMutation("put", "/tasks/{key}/sharing", {
    meta: { quiet: true },
    onError: () => pick(null),
    onSuccess({ sharing }) {
      showDone(`${taskKey} is now ${CHOICES[sharing].label.toLowerCase()}.`);
      open(null, true);
    },
  });
  const shortSecrets = <Warning text={saved.short_secrets_warning} />;
  const preview = () =>
    modals.open({
      title: "Preview as viewer",
      size: 960,
      children: (
        <Stack gap="sm">
          <Text c="dimmed">
            This is all that a viewer gets. Read it: a password that was typed into a prompt is not redacted.
          </Text>
          {shortSecrets}
          <Preview taskKey={taskKey} />
        </Stack>
      ),
    });
  return (
    <Stack gap="sm">
      <Radio.Group aria-label="Who can use this task" value={choice} onChange={(value) => pick(value as Choice)}>
        <Stack gap={6}>
          {Object.entries(CHOICES).map(([value, { label, icon: Icon, meaning }]) => {
            const refusal = value === "view_only" ? saved.view_only_refusal : null;
            return (
              <Radio.Card key={value} value={value} disabled={!!refusal} className={classes.choice}>
                <Radio.Indicator size="xs" mt={2} disabled={!!refusal} />
                <div>
                  <Text fw={500}>{label}</Text>
                  <Text size="xs" c="dimmed">
                    {refusal ?? meaning}
                  </Text>
                </div>
                <Icon />
              </Radio.Card>
            );
          })}
        </Stack>
      </Radio.Group>
      {choice === "shared" && <Warning text={saved.credentials_warning} />}
      {choice !== "private" && shortSecrets}
      <Refusal error={save.error} />
      <Group gap="xs">
        {!saved.view_only_refusal && (
          <Button variant="default" leftSection={<Eye />} onClick={preview}>
            Preview as viewer
          </Button>
        )}
        <Button variant="default" ml="auto" onClick={() => open(null, true)}>
          Cancel
        </Button>
        <Button
          disabled={choice === saved.sharing}
          loading={save.isPending}
          onClick={() => save.mutate({ ...ofTask(taskKey), body: { sharing: choice } })}
        >
          Save
        </Button>
      </Group>
    </Stack>
  );
}

function Preview({ taskKey }: { taskKey: string }) {
  const options = { gcTime: 0, meta: { refresh: "never" } } as const;
  return (
    <Loaded query={api.useQuery("get", "/tasks/{key}/viewer-preview", ofTask(taskKey), options)}>
      {(page) => (
        <>
          <Divider />
          <Title order={2} size="h1">
            {page.title}
          </Title>
          <ViewerContent page={page} />
        </>
      )}
    </Loaded>
  );
}

function Warning({ text }: { text: string | null }) {
  return (
    text && (
      <Alert color="yellow" p="xs" icon={<TriangleAlert />}>
        {text}
      </Alert>
    )
  );
}
