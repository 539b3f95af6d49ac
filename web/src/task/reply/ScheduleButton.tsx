import { ActionIcon, Button, Group, Popover, Stack, Text, TextInput } from "@mantine/core";
import { Clock } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { localInput, nearTime, spoken, timeZone } from "@/ui/format";
import { keepsEscape } from "../editing";
import type { OfTask } from "../slots/types";

type Time = Pick<Schemas["NewFollowUp"], "send_at" | "preset" | "time_zone">;

interface Props extends OfTask {
  onChoose: (time: Time) => void;
}

export function ScheduleButton({ task, disabled, onChoose }: Props & { disabled: boolean }) {
  const [opened, setOpened] = useState(false);
  return (
    <Popover opened={opened} onChange={setOpened} position="top-start" shadow="md" width={340} trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon
          aria-label="Schedule send"
          title={disabled ? "Write a follow-up, then schedule it" : "Schedule send"}
          disabled={disabled}
          bg={disabled ? "none" : undefined}
          onClick={() => setOpened(!opened)}
        >
          <Clock />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown p={6}>
        <Times
          task={task}
          onChoose={(time) => {
            setOpened(false);
            onChoose(time);
          }}
        />
      </Popover.Dropdown>
    </Popover>
  );
}

function Times({ task, onChoose }: Props) {
  const params = { path: { key: task.key }, query: { time_zone: timeZone } };
  const presets = api.useQuery("get", "/tasks/{key}/schedule-presets", { params }, { staleTime: 0 }).data?.items;
  const [time, setTime] = useState(() => localInput(new Date(Date.now() + 86_400_000)));
  const scheduleExactly = () => time && onChoose({ send_at: new Date(time).toISOString() });
  return (
    <Stack gap={0}>
      {presets?.map(({ preset, send_at }) => (
        <Button
          key={preset}
          variant="subtle"
          color="gray"
          c="var(--mantine-color-text)"
          fw={400}
          px={8}
          justify="space-between"
          rightSection={
            <Text span size="xs" c="dimmed">
              {nearTime(send_at)}
            </Text>
          }
          onClick={() => onChoose({ preset, time_zone: timeZone })}
          {...keepsEscape}
        >
          {spoken(preset).replace(" noon", " at noon")}
        </Button>
      ))}
      <Group gap={6} p={6} align="end" wrap="nowrap">
        <TextInput
          type="datetime-local"
          label="Or at"
          size="xs"
          flex={1}
          value={time}
          onChange={(event) => setTime(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            event.stopPropagation();
            scheduleExactly();
          }}
          {...keepsEscape}
        />
        <Button flex="none" disabled={!time} onClick={scheduleExactly} {...keepsEscape}>
          Schedule
        </Button>
      </Group>
    </Stack>
  );
}
