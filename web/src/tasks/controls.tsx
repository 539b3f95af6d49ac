/** The controls of a run. The API says which ones a task allows, and why not. */

import { Button, Group, Menu, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Check, Hand, type LucideIcon, Pause, Play, Square, X } from "lucide-react";
import { client, ofTask } from "@/api/client";
import type { Task } from "@/api/tasks";
import { confirm } from "@/ui/confirm";
import { spoken } from "@/ui/format";
import { may } from "./allowed";

const ICONS = {
  approve: Check,
  reject: X,
  start: Play,
  resume: Play,
  pause: Pause,
  interrupt: Hand,
  stop: Square,
} satisfies Partial<Record<keyof Task["actions"], LucideIcon>>;

export type Control = keyof typeof ICONS;
const CONTROLS = Object.keys(ICONS) as Control[];

export function confirmStop(what: string, onConfirm: () => void) {
  const consequence =
    "Its processes end now. Its files and conversation are kept, and it is held until you start it again.";
  confirm(`Stop ${what}?`, consequence, "Stop", onConfirm);
}

export function useControl(task: Task) {
  const { mutate, isPending, variables } = useMutation({
    mutationFn: async (control: Control): Promise<unknown> =>
      control === "approve"
        ? // Refused if they are no longer the permissions that were shown.
          client.POST("/tasks/{key}/approve", { ...ofTask(task.key), body: { permissions: task.permissions } })
        : client.POST(`/tasks/{key}/${control}`, ofTask(task.key)),
  });
  return {
    pending: isPending ? variables : null,
    apply: (control: Control) => (control === "stop" ? confirmStop(task.key, () => mutate(control)) : mutate(control)),
  };
}

/** A button for each of these controls that is allowed now. */
export function ControlButtons({ task, controls = CONTROLS }: { task: Task; controls?: Control[] }) {
  const { apply, pending } = useControl(task);
  return (
    <Group gap={6}>
      {controls
        .filter((control) => !task.actions[control])
        .map((control) => {
          const Icon = ICONS[control];
          return (
            <Button
              key={control}
              variant={["approve", "start", "resume"].includes(control) ? "filled" : "default"}
              leftSection={<Icon />}
              loading={pending === control}
              onClick={() => apply(control)}
            >
              {spoken(control)}
            </Button>
          );
        })}
    </Group>
  );
}

/** A menu item for each control. One that is not allowed says why. */
export function ControlItems({ task }: { task: Task }) {
  const { apply } = useControl(task);
  if (!may(task, "tasks:execute")) return null;
  return CONTROLS.filter((control) => control !== "approve" && control !== "reject").map((control) => {
    const [Icon, refusal] = [ICONS[control], task.actions[control]];
    return (
      <Tooltip key={control} label={refusal} disabled={!refusal} position="left">
        <Menu.Item leftSection={<Icon />} disabled={!!refusal} onClick={() => apply(control)}>
          {spoken(control)}
        </Menu.Item>
      </Tooltip>
    );
  });
}
