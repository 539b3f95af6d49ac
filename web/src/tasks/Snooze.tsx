import { Badge, Button, Group, Stack, Tabs, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { Clock } from "lucide-react";
import { useState } from "react";
import { api, ofTask, type Schemas } from "@/api/client";
import { localInput, nearTime, spoken, timeZone } from "@/ui/format";
import { type Marked, nameOf, snooze } from "./marks";

const HOUR_MS = 3_600_000;
const DURATIONS = { "1 hour": 1, "4 hours": 4, "1 day": 24, "3 days": 72 };

export const useSnoozePresets = () =>
  api.useQuery("get", "/snooze-presets", { params: { query: { time_zone: timeZone } } }, { staleTime: 0 }).data
    ?.items ?? [];

/** Null if the task can be snoozed until done, why not if it cannot, and undefined until that is known. */
export const useUntilDoneRefusal = ({ key, objective }: Marked) =>
  api.useQuery("get", "/tasks/{key}/mark", ofTask(key), { enabled: !objective }).data?.until_done_refusal;

export function openSnooze(tasks: Marked[]) {
  modals.open({
    modalId: "snooze",
    title: `Snooze ${nameOf(tasks)}`,
    size: "sm",
    children: <SnoozeChoices tasks={tasks} />,
  });
}

function SnoozeChoices({ tasks }: { tasks: Marked[] }) {
  const only = tasks.length === 1 ? tasks[0] : undefined;
  const presets = useSnoozePresets();
  const [time, setTime] = useState(() => localInput(new Date(only?.mark?.snoozed_until ?? Date.now() + 24 * HOUR_MS)));

  async function choose(until: Schemas["Snooze"]) {
    if (await snooze(tasks, until)) modals.close("snooze");
  }

  return (
    <Tabs defaultValue={only?.mark?.until_done ? "done" : "duration"} keepMounted={false}>
      <Tabs.List mb="sm">
        <Tabs.Tab value="duration">Duration</Tabs.Tab>
        <Tabs.Tab value="time">Date & time</Tabs.Tab>
        {only && !only.objective && <Tabs.Tab value="done">Until done</Tabs.Tab>}
      </Tabs.List>
      <Tabs.Panel value="duration">
        <Stack gap={6}>
          <Group gap={6} grow>
            {Object.entries(DURATIONS).map(([label, hours]) => (
              <Button
                key={label}
                variant="default"
                px={4}
                data-autofocus
                onClick={() => choose({ until: new Date(Date.now() + hours * HOUR_MS).toISOString() })}
              >
                {label}
              </Button>
            ))}
          </Group>
          {presets.map(({ preset, until }) => (
            <Button
              key={preset}
              variant="default"
              justify="space-between"
              rightSection={
                <Text span size="xs" c="dimmed">
                  {nearTime(until)}
                </Text>
              }
              onClick={() => choose({ preset, time_zone: timeZone })}
            >
              {spoken(preset)}
            </Button>
          ))}
        </Stack>
      </Tabs.Panel>
      <Tabs.Panel value="time">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            choose({ until: new Date(time).toISOString() });
          }}
        >
          <TextInput
            type="datetime-local"
            label="Return at"
            required
            value={time}
            onChange={(event) => setTime(event.target.value)}
          />
          <Button type="submit" mt="sm" fullWidth>
            Snooze
          </Button>
        </form>
      </Tabs.Panel>
      <Tabs.Panel value="done">
        {only && <UntilDone task={only} onChoose={() => choose({ until_done: true })} />}
      </Tabs.Panel>
    </Tabs>
  );
}

function UntilDone({ task, onChoose }: { task: Marked; onChoose: () => void }) {
  const refusal = useUntilDoneRefusal(task);
  return (
    <Stack gap="sm">
      <Text c="dimmed">
        {refusal ?? "It returns when it and its children have stopped running, or else in a week."}
      </Text>
      <Button disabled={refusal !== null} onClick={onChoose}>
        Snooze until done
      </Button>
    </Stack>
  );
}

export function SnoozeBadge({ item }: { item: Marked }) {
  return (
    item.mark?.snoozed_until && (
      <Badge
        component="button"
        color="indigo"
        leftSection={<Clock />}
        style={{ cursor: "pointer" }}
        onClick={() => openSnooze([item])}
      >
        {item.mark.until_done ? "Until done" : nearTime(item.mark.snoozed_until)}
      </Badge>
    )
  );
}
