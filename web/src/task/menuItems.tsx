import { Menu, Tooltip } from "@mantine/core";
import { ArrowLeftRight, GitMerge, History, type LucideIcon, Trash2, Workflow } from "lucide-react";
import { useNavigate } from "react-router";
import type { Task } from "@/api/tasks";
import { may } from "@/tasks/allowed";
import { confirmDeletion } from "@/tasks/deletion";
import { useLinkHere, useLinkTo, useParameter } from "@/ui/address";
import { usePlace } from "./place";
import type { OfTask } from "./slots/types";

interface Props {
  dialog: string;
  icon: LucideIcon;
  refusal?: string | null;
  children: string;
}

/** Opens one of the task's dialogs, or says why it cannot. */
export function DialogItem({ dialog, icon: Icon, refusal, children }: Props) {
  const [, open] = usePlace("dialog");
  return (
    <Tooltip label={refusal} disabled={!refusal} position="left">
      <Menu.Item leftSection={<Icon />} disabled={!!refusal} onClick={() => open(dialog)}>
        {children}
      </Menu.Item>
    </Tooltip>
  );
}

export const DialogItems = ({ task }: OfTask) => (
  <>
    <Menu.Divider />
    {may(task, "tasks:approve") && (
      <DialogItem dialog="land" icon={GitMerge} refusal={task.actions.land}>
        Land…
      </DialogItem>
    )}
    {may(task, "tasks:change") && may(task, "tasks:execute") && (
      <DialogItem dialog="switch" icon={ArrowLeftRight} refusal={task.actions.switch}>
        Switch provider or account…
      </DialogItem>
    )}
    <DialogItem dialog="history" icon={History}>
      Follow-up history
    </DialogItem>
  </>
);

export const WorkflowItem = ({ task }: OfTask) =>
  task.workflow_url && (
    <Menu.Item component="a" href={task.workflow_url} target="_blank" rel="noreferrer" leftSection={<Workflow />}>
      Open its workflow in Temporal
    </Menu.Item>
  );

/** Leaves the page of a task that is gone. */
export function useLeaving() {
  const navigate = useNavigate();
  const [inDrawer] = useParameter("task");
  const [here, board] = [useLinkHere()({ task: null }), useLinkTo()("/board")];
  return () => navigate(inDrawer ? here : board, { replace: true });
}

/** Asks, deletes the task, and leaves its page. */
export function useDeletion(task: Task) {
  const leave = useLeaving();
  return () => confirmDeletion([task.key], leave);
}

export function DeleteItem({ task }: OfTask) {
  const remove = useDeletion(task);
  return (
    may(task, "tasks:delete") && (
      <>
        <Menu.Divider />
        <Menu.Item leftSection={<Trash2 />} onClick={remove}>
          Delete…
        </Menu.Item>
      </>
    )
  );
}
