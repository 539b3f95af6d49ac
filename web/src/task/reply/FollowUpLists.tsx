import { ActionIcon, Badge, Button, Text, UnstyledButton } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { ArrowDown, ArrowUp, ChevronRight, type LucideIcon, Pencil, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { client, ofTask } from "@/api/client";
import { may } from "@/tasks/allowed";
import { counted, nearTime } from "@/ui/format";
import { useRequest } from "../editing";
import { usePlace } from "../place";
import type { OfTask } from "../slots/types";
import { openFollowUpEditor } from "./FollowUpEditor";
import { authorOf, type FollowUp, ofFollowUp, useFollowUps } from "./followUps";
import { usePointing } from "./pointing";
import classes from "./Reply.module.css";

const AT_FIRST = 30;

export function Queue({ task }: OfTask) {
  const queued = useFollowUps(task.key).data?.filter(({ state }) => state === "queued") ?? [];
  const { request, isPending } = useRequest();
  const verb = task.queue_held ? "send" : "hold";
  const move = (followUp: FollowUp, before: FollowUp | undefined) =>
    request(() =>
      client.PATCH("/tasks/{key}/follow-ups/{follow_up_id}", {
        ...ofFollowUp(task.key, followUp),
        body: { before: before?.id ?? null },
      }),
    );
  const tools = (
    <>
      {task.queue_held && <Badge color="orange">On hold</Badge>}
      {!task.actions[`${verb}_queue`] && (
        <Button
          size="compact-xs"
          fz="xs"
          ml="auto"
          variant="default"
          disabled={isPending}
          onClick={() => request(() => client.POST(`/tasks/{key}/queue/${verb}`, ofTask(task.key)))}
        >
          {task.queue_held ? "Send on" : "Hold"}
        </Button>
      )}
    </>
  );
  return (
    <List task={task} title="Queued follow-ups" followUps={queued} tools={tools}>
      {(followUp, index) => (
        <>
          <Tool
            label="Move up"
            icon={ArrowUp}
            unusable={index === 0}
            onClick={() => move(followUp, queued[index - 1])}
          />
          <Tool
            label="Move down"
            icon={ArrowDown}
            unusable={index === queued.length - 1}
            onClick={() => move(followUp, queued[index + 2])}
          />
        </>
      )}
    </List>
  );
}

export function Scheduled({ task }: OfTask) {
  const scheduled = useFollowUps(task.key).data?.filter(({ state }) => state === "scheduled") ?? [];
  const { request } = useRequest();
  const sendNow = (followUp: FollowUp) =>
    request(() => client.POST("/tasks/{key}/follow-ups/{follow_up_id}/send", ofFollowUp(task.key, followUp)));
  return (
    <List task={task} title="Scheduled" followUps={scheduled}>
      {(followUp) => (
        <Button size="compact-xs" fz="xs" variant="default" mr={4} flex="none" onClick={() => sendNow(followUp)}>
          Send now
        </Button>
      )}
    </List>
  );
}

interface ListProps extends OfTask {
  title: string;
  followUps: FollowUp[];
  tools?: ReactNode;
  /** A follow-up's own tools. */
  children: (followUp: FollowUp, index: number) => ReactNode;
}

function List({ task, title, followUps, tools, children }: ListProps) {
  const [collapsed, setCollapsed] = useLocalStorage({
    key: `collapsed:${title}`,
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const [all, showAll] = useState(false);
  const [wanted] = usePlace("follow_up");
  const pointedAt = followUps.find(({ id }) => wanted === id || wanted === "any");
  const row = usePointing<HTMLLIElement>("follow_up", !!pointedAt, () => {
    flushSync(() => {
      setCollapsed(false);
      showAll(true);
    });
    row.current?.scrollIntoView({ block: "nearest" });
  });
  const { request } = useRequest();
  const remove = (followUp: FollowUp) =>
    request(() => client.DELETE("/tasks/{key}/follow-ups/{follow_up_id}", ofFollowUp(task.key, followUp)));
  if (followUps.length === 0) return null;
  return (
    <section className={classes.list} aria-label={title}>
      <header>
        <UnstyledButton aria-expanded={!collapsed} className={classes.heading} onClick={() => setCollapsed(!collapsed)}>
          <ChevronRight /> {title} <span>{followUps.length}</span>
        </UnstyledButton>
        {tools}
      </header>
      {!collapsed && (
        <ol>
          {followUps.slice(0, all ? undefined : AT_FIRST).map((followUp, index) => (
            <li key={followUp.id} {...(followUp === pointedAt && { ref: row, "aria-current": true })}>
              <Gist followUp={followUp} />
              {may(task, "tasks:execute") && (
                <>
                  {children(followUp, index)}
                  {followUp.editable && (
                    <Tool label="Edit" icon={Pencil} onClick={() => openFollowUpEditor(task.key, followUp)} />
                  )}
                  <Tool label="Remove" icon={X} onClick={() => remove(followUp)} />
                </>
              )}
            </li>
          ))}
          {!all && followUps.length > AT_FIRST && (
            <li>
              <Button variant="subtle" size="compact-xs" onClick={() => showAll(true)}>
                Show all
              </Button>
            </li>
          )}
        </ol>
      )}
    </section>
  );
}

function Gist({ followUp }: { followUp: FollowUp }) {
  const { state, send_at, model, attachment_ids, approved, text } = followUp;
  const facts = [
    state === "scheduled" && send_at && nearTime(send_at),
    authorOf(followUp),
    state === "queued" && send_at && "scheduled",
    model,
    attachment_ids.length > 0 && counted(attachment_ids.length, "file"),
    approved && "approved",
  ];
  return (
    <div className={classes.gist}>
      <Text truncate title={text.slice(0, 2000)}>
        {text.slice(0, 300)}
      </Text>
      <Text size="xs" c="dimmed" truncate>
        {facts.filter(Boolean).join(" · ")}
      </Text>
    </div>
  );
}

interface ToolProps {
  label: string;
  icon: LucideIcon;
  /** It stays focusable, so that the keyboard keeps its place when a follow-up reaches an end. */
  unusable?: boolean;
  onClick: () => void;
}

function Tool({ label, icon: Icon, unusable, onClick }: ToolProps) {
  return (
    <ActionIcon
      size={24}
      aria-label={label}
      title={label}
      aria-disabled={unusable}
      onClick={unusable ? undefined : onClick}
    >
      <Icon />
    </ActionIcon>
  );
}
