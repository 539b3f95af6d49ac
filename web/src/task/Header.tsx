import { ActionIcon, CloseButton, Group, Menu, Text, Title, UnstyledButton } from "@mantine/core";
import { Ellipsis, Hash, Link2, Maximize2, Share } from "lucide-react";
import { Link, useLocation } from "react-router";
import { isQuestion } from "@/tasks/allowed";
import { type Control, ControlButtons } from "@/tasks/controls";
import type { Mark } from "@/tasks/marks";
import { PinMenu } from "@/tasks/PinMenu";
import { StateIcon } from "@/tasks/StateIcon";
import { GroupLinkItem } from "@/variants/GroupMenu";
import { copy } from "./copy";
import { EditableText } from "./EditableText";
import { LandButton } from "./landing/Land";
import { HEADER } from "./slots/header";
import { MORE_ACTIONS } from "./slots/menu";
import { Slot } from "./slots/Slot";
import type { OfTask } from "./slots/types";
import classes from "./Task.module.css";

export function Header({ task, mark, onClose }: OfTask & { mark: Mark | null; onClose?: () => void }) {
  const { hash } = useLocation();
  const page = `/tasks/${task.key}`;
  // Approving is beside the permissions that it grants. Running finished work again is in the menu.
  const controls: Control[] =
    task.column === "todo" || task.column === "in_progress" ? ["start", "resume", "pause", "interrupt", "stop"] : [];
  return (
    <div className={classes.header}>
      <Group gap={8} className={classes.identity}>
        <StateIcon task={task} />
        <Text c="dimmed" flex="none">
          {task.key}
        </Text>
        <Slot parts={HEADER} task={task} />
      </Group>
      <div className={classes.title}>
        <EditableText task={task} label="Title" value={task.title} toEdit={(title) => ({ title })} oneLine>
          {(begin) => (
            <Title order={2} size="lg">
              <UnstyledButton data-edit disabled={!begin} title={task.title} onClick={begin}>
                {task.title}
              </UnstyledButton>
            </Title>
          )}
        </EditableText>
      </div>
      <Group gap={6} className={classes.controls}>
        {task.state !== "awaiting_approval" && <ControlButtons task={task} controls={controls} />}
        <LandButton task={task} />
      </Group>
      <Group gap={2} className={classes.icons} wrap="nowrap">
        {!isQuestion(task.key) && <PinMenu task={{ key: task.key, mark }} />}
        <Menu width={200}>
          <Menu.Target>
            <ActionIcon aria-label="Share">
              <Share />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item leftSection={<Link2 />} onClick={() => copy(location.origin + page, "link")}>
              Copy task link
            </Menu.Item>
            <GroupLinkItem task={task} />
            <Menu.Item leftSection={<Hash />} onClick={() => copy(task.key, "key")}>
              Copy task key
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
        <Menu width={260}>
          <Menu.Target>
            <ActionIcon aria-label="More actions">
              <Ellipsis />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Slot parts={MORE_ACTIONS} task={task} />
          </Menu.Dropdown>
        </Menu>
        {onClose && (
          <>
            <ActionIcon
              component={Link}
              to={page + hash}
              aria-label="Open as a page"
              title="Open as a page"
              visibleFrom="sm"
            >
              <Maximize2 />
            </ActionIcon>
            <CloseButton onClick={onClose} />
          </>
        )}
      </Group>
    </div>
  );
}
