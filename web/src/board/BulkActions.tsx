import { Button, CloseButton, Group, Menu, Paper, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import type { InfiniteData } from "@tanstack/react-query";
import type { Page } from "@/api/directory";
import { queries } from "@/api/queries";
import { CARDS, type Card } from "@/api/tasks";
import { may } from "@/tasks/allowed";
import { COLUMN_NAMES, COLUMNS } from "@/tasks/columns";
import { confirmDeletion } from "@/tasks/deletion";
import { pin, unpin, unsnooze } from "@/tasks/marks";
import { openSnooze } from "@/tasks/Snooze";
import { ColumnIcon } from "@/tasks/StateIcon";
import { useMoveTo } from "@/tasks/TaskMenu";
import { isShortcut } from "@/ui/keys";
import classes from "./Board.module.css";
import { useSelection } from "./selection";

const keysOnScreen = () =>
  [...document.querySelectorAll<HTMLElement>("[data-card]:not([data-tile])")].map(({ dataset }) => dataset.card ?? "");

/** The cards as they stand now, which may not be as they stood when they were selected. */
function cardsOf(keys: ReadonlySet<string>): Card[] {
  const lists = queries.getQueriesData<InfiniteData<Page<Card>>>({ queryKey: [CARDS], type: "active" });
  const loaded = lists.flatMap(([, list]) => list?.pages.flatMap((page) => page.items) ?? []);
  return [...new Map(loaded.filter(({ key }) => keys.has(key)).map((card) => [card.key, card])).values()];
}

export function BulkActions() {
  const { keys, select } = useSelection();
  const moveTo = useMoveTo();
  useWindowEvent("keydown", (event) => event.key === "Escape" && isShortcut(event) && select([]));
  if (keys.size === 0) return null;

  const apply = (action: (cards: Card[]) => unknown) => () => {
    action(cardsOf(keys));
    select([]);
  };
  const columns = COLUMNS.filter((column) => cardsOf(keys).some((card) => card.movable_to.includes(column)));
  const deletable = cardsOf(keys).flatMap((card) => (may(card, "tasks:delete") ? card.key : []));
  const button = (label: string, onClick: () => void) => (
    <Button variant="subtle" color="gray" px={8} onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <Paper className={classes.bulk} withBorder shadow="lg" radius="lg" role="toolbar" aria-label="Selected tasks">
      <Group gap={2} justify="center">
        <Text fw={500} px={8}>
          {keys.size} selected
        </Text>
        {button("Select all shown", () => select(keysOnScreen()))}
        <Menu position="top">
          <Menu.Target>
            <Button variant="subtle" color="gray" px={8} disabled={columns.length === 0}>
              Move to
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {columns.map((column) => (
              <Menu.Item
                key={column}
                leftSection={<ColumnIcon column={column} />}
                onClick={apply((cards) =>
                  moveTo(
                    cards.filter((card) => card.movable_to.includes(column)),
                    column,
                  ),
                )}
              >
                {COLUMN_NAMES[column]}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
        {button("Pin", apply(pin))}
        {button("Unpin", apply(unpin))}
        {button("Snooze", apply(openSnooze))}
        {cardsOf(keys).some(({ mark }) => mark?.snoozed_until) && button("Unsnooze", apply(unsnooze))}
        {deletable.length > 0 &&
          button(deletable.length < keys.size ? `Delete ${deletable.length}` : "Delete", () =>
            confirmDeletion(deletable, () => select([])),
          )}
        <CloseButton aria-label="Clear the selection" onClick={() => select([])} />
      </Group>
    </Paper>
  );
}
