import {
  ActionIcon,
  Alert,
  Button,
  ColorSwatch,
  Group,
  Progress,
  SimpleGrid,
  Stack,
  Text,
  Tooltip,
} from "@mantine/core";
import { Box as BoxIcon, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { Fields } from "@/settings/parts/Form";
import { Page, Panel } from "@/settings/parts/Page";
import { Table } from "@/settings/parts/Table";
import { Ago } from "@/ui/Ago";
import { confirm } from "@/ui/confirm";
import { bytes, counted, spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { CONSEQUENCE, confirmRemoval } from "./removal";

type Measured = Schemas["StorageView"];

const KINDS = [
  ["sandboxes", "Sandboxes", "indigo"],
  ["setups", "Set-up results", "cyan"],
  ["images", "Built images", "lime"],
  ["leftovers", "Leftovers", "red"],
  ["checkpoints", "Checkpoints", "teal"],
  ["repositories", "Repositories", "orange"],
  ["attachments", "Attachments", "pink"],
  ["database", "Database", "grape"],
  ["other", "Other", "gray"],
] as const;
const LISTED = 100;

function below({ task, stays, life }: Schemas["SandboxUse"]) {
  const note = stays ?? life.note;
  return note?.startsWith(task) ? note : [task, note].filter(Boolean).join(" · ");
}

export function Storage() {
  // Measuring reads every folder, so it follows changes only once something is being removed from here.
  const [following, setFollowing] = useState(false);
  const meta = { refresh: following ? "change" : "never" } as const;
  const storage = api.useQuery("get", "/storage", {}, { meta, refetchOnMount: "always" });
  const cleanUp = api.useMutation("post", "/storage/gc", { onMutate: () => setFollowing(true) });
  const { freeable_bytes: freeable = 0, sandboxes } = storage.data ?? {};
  const idle = sandboxes?.filter(({ stays }) => !stays).length ?? 0;
  const consequence = `Idle sandboxes (${idle}) are checkpointed and removed, and rebuilt when needed. Cached set-ups and images go too. ${CONSEQUENCE}`;
  return (
    <Page
      title="Storage"
      hint="What Stoker keeps on disk. Idle sandboxes also go by themselves in time."
      action={
        <Button
          disabled={freeable === 0}
          loading={cleanUp.isPending}
          onClick={() => confirm(`Free up to ${bytes(freeable)}?`, consequence, "Clean up", () => cleanUp.mutate({}))}
        >
          Clean up…
        </Button>
      }
    >
      <Fields>
        <Loaded query={storage}>{(measured) => <Shares measured={measured} />}</Loaded>
      </Fields>
      <Panel
        title="Sandboxes"
        hint={
          sandboxes && sandboxes.length > LISTED && `The largest ${LISTED} of ${counted(sandboxes.length, "task")}.`
        }
      >
        <Table
          query={{ data: sandboxes?.slice(0, LISTED), error: storage.error }}
          rowKey={({ task }) => task}
          link={({ task }) => `/tasks/${task}`}
          name={{ title: "Task", cell: ({ title }) => title, below }}
          columns={[
            { title: "State", cell: ({ life }) => spoken(life.state), wide: true },
            {
              title: "Idle",
              cell: ({ idle_since, stays }) => idle_since && !stays && <Ago time={idle_since} suffix="" />,
              wide: true,
            },
            { title: "Size", cell: (row) => <span style={{ whiteSpace: "nowrap" }}>{bytes(row.bytes)}</span> },
          ]}
          action={({ task, life, stays }) =>
            !stays && (
              <Tooltip label="Remove the sandbox">
                <ActionIcon
                  display="flex"
                  aria-label={`Remove the sandbox of ${task}`}
                  onClick={() => {
                    setFollowing(true);
                    confirmRemoval(task, life);
                  }}
                >
                  <Trash2 />
                </ActionIcon>
              </Tooltip>
            )
          }
          empty={{ icon: BoxIcon, title: "No sandboxes", hint: "A task gets one when it runs." }}
        />
      </Panel>
    </Page>
  );
}

function Shares({ measured }: { measured: Measured }) {
  const { use, total_bytes, disk_free_bytes, freeable_bytes, machines, unasked } = measured;
  const several = machines.length > 1;
  const shares = KINDS.filter(([kind]) => use[kind] > 0).map(([kind, name, color]) => ({
    name,
    size: use[kind],
    color: `var(--mantine-color-${color}-6)`,
  }));
  return (
    <Stack gap="sm">
      <Group justify="space-between" align="baseline" gap="xs">
        <Text size="lg" fw={600}>
          {bytes(total_bytes)} used
        </Text>
        <Text c="dimmed">
          Up to {bytes(freeable_bytes)} can be freed · {bytes(disk_free_bytes)} left on the {several && "fullest "}disk
        </Text>
      </Group>
      <Progress.Root size="lg" aria-hidden>
        {shares.map(({ name, size, color }) => (
          <Progress.Section key={name} value={(100 * size) / total_bytes} color={color} withAria={false} />
        ))}
      </Progress.Root>
      <SimpleGrid cols={{ base: 2, xl: 4 }} spacing="xl" verticalSpacing={6}>
        {shares.map(({ name, size, color }) => (
          <Group key={name} gap={6} wrap="nowrap">
            <ColorSwatch color={color} size={8} withShadow={false} flex="none" />
            <Text size="xs">{name}</Text>
            <Text size="xs" c="dimmed" ml="auto" style={{ whiteSpace: "nowrap" }}>
              {bytes(size)}
            </Text>
          </Group>
        ))}
      </SimpleGrid>
      {several && (
        <Stack gap={2}>
          {machines.map((machine) => (
            <Group key={machine.worker ?? ""} justify="space-between" gap="xs">
              <Text size="xs">On {machine.worker ?? "the API"}</Text>
              <Text size="xs" c="dimmed">
                {bytes(machine.total_bytes)} used · {bytes(machine.disk_free_bytes)} left
              </Text>
            </Group>
          ))}
        </Stack>
      )}
      {unasked.map(({ worker, why }) => (
        <Alert key={worker} color="yellow" p="sm">
          {why}
        </Alert>
      ))}
    </Stack>
  );
}
