import { ActionIcon, Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Clock, Ellipsis, Trash2 } from "lucide-react";
import { client, ofTask } from "@/api/client";
import { type Card, type Column, useTask } from "@/api/tasks";
import { isTile, may } from "./allowed";
import { COLUMN_NAMES } from "./columns";
import { ControlItems, confirmStop } from "./controls";
import { confirmDeletion } from "./deletion";
import { openSnooze } from "./Snooze";
import { ColumnIcon } from "./StateIcon";

export function TaskMenu({ task }: { task: Card }) {
  if (isTile(task)) return null;
  return (
    <Menu width={200}>
      <Menu.Target>
        <ActionIcon size="sm" aria-label={`Actions of ${task.key}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Items card={task} />
      </Menu.Dropdown>
    </Menu>
  );
}

function Items({ card }: { card: Card }) {
  const { data: task } = useTask(card.key);
  const move = useMoveTo();
  const columns = card.movable_to.filter((column) => column !== card.column);
  return (
    <>
      {task && <ControlItems task={task} />}
      {columns.length > 0 && <Menu.Label>Move to</Menu.Label>}
      {columns.map((column) => (
        <Menu.Item key={column} leftSection={<ColumnIcon column={column} />} onClick={() => move([card], column)}>
          {COLUMN_NAMES[column]}
        </Menu.Item>
      ))}
      {(columns.length > 0 || may(card, "tasks:execute")) && <Menu.Divider />}
      <Menu.Item leftSection={<Clock />} onClick={() => openSnooze([card])}>
        Snooze…
      </Menu.Item>
      {may(card, "tasks:delete") && (
        <Menu.Item leftSection={<Trash2 />} onClick={() => confirmDeletion([card.key])}>
          Delete…
        </Menu.Item>
      )}
    </>
  );
}

/** Moves tasks to a column, and asks first if that stops any. */
export function useMoveTo() {
  const { mutate } = useMutation({
    mutationFn: ({ key, column }: { key: string; column: Column }) =>
      client.PATCH("/tasks/{key}", { ...ofTask(key), body: { column } }),
  });
  return (tasks: Pick<Card, "key" | "column">[], column: Column) => {
    const moving = tasks.filter((task) => task.column !== column);
    const stopped = moving.filter((task) => task.column === "in_progress").map((task) => task.key);
    const move = () => {
      for (const { key } of moving) mutate({ key, column });
    };
    if (stopped.length > 0) confirmStop(stopped.join(", "), move);
    else move();
  };
}
