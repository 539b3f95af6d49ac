import { ActionIcon, Menu, Text } from "@mantine/core";
import { Clock, Pin } from "lucide-react";
import { nearTime, spoken, timeZone } from "@/ui/format";
import { type Marked, nameOf, pin, setUnread, snooze, unpin, unsnooze } from "./marks";
import { openSnooze, useSnoozePresets, useUntilDoneRefusal } from "./Snooze";

/** Pins a task or an objective, and opens the snooze choices of one that is pinned. */
export function PinMenu({ task, size = "md" }: { task: Marked; size?: "sm" | "md" }) {
  if (!task.mark?.pinned) {
    return (
      <ActionIcon size={size} aria-label={`Pin ${nameOf([task])}`} onClick={() => pin([task])}>
        <Pin />
      </ActionIcon>
    );
  }
  return (
    <Menu width={250}>
      <Menu.Target>
        <ActionIcon size={size} color="indigo" aria-label={`Pin menu of ${nameOf([task])}`}>
          {task.mark.snoozed_until ? <Clock /> : <Pin fill="currentColor" />}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <PinItems task={task} />
      </Menu.Dropdown>
    </Menu>
  );
}

function PinItems({ task }: { task: Marked }) {
  const presets = useSnoozePresets();
  const underWay = useUntilDoneRefusal(task) === null;
  const unread = task.mark?.unread;
  return (
    <>
      <Menu.Label>Snooze until</Menu.Label>
      {presets.map(({ preset, until }) => (
        <Menu.Item
          key={preset}
          rightSection={
            <Text span size="xs" c="dimmed">
              {nearTime(until)}
            </Text>
          }
          onClick={() => snooze([task], { preset, time_zone: timeZone })}
        >
          {spoken(preset)}
        </Menu.Item>
      ))}
      {underWay && <Menu.Item onClick={() => snooze([task], { until_done: true })}>It finishes</Menu.Item>}
      <Menu.Item onClick={() => openSnooze([task])}>Custom…</Menu.Item>
      <Menu.Divider />
      {task.mark?.snoozed_until && <Menu.Item onClick={() => unsnooze([task])}>Unsnooze</Menu.Item>}
      {!task.objective && (
        <Menu.Item onClick={() => setUnread(task.key, !unread)}>Mark as {unread ? "read" : "unread"}</Menu.Item>
      )}
      <Menu.Item onClick={() => unpin([task])}>Unpin</Menu.Item>
    </>
  );
}
