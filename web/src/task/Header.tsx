import { ActionIcon, CloseButton, Group, Menu, Title } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import { ControlButtons } from "@/tasks/controls";
import { HEADER } from "./slots/header";
import { MORE_ACTIONS } from "./slots/menu";
import { Slot } from "./slots/Slot";
import type { OfTask } from "./slots/types";

export function Header({ task, onClose }: OfTask & { onClose?: () => void }) {
  return (
    <Group p="sm" gap="xs">
      <Title order={2}>{task.title}</Title>
      <Slot parts={HEADER} task={task} />
      <ControlButtons task={task} />
      <Menu width={250}>
        <Menu.Target>
          <ActionIcon aria-label="More actions">
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Slot parts={MORE_ACTIONS} task={task} />
        </Menu.Dropdown>
      </Menu>
      {onClose && <CloseButton onClick={onClose} />}
    </Group>
  );
}
