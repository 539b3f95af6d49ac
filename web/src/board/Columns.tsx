import { DragDropContext, Draggable, Droppable, type DropResult } from "@hello-pangea/dnd";
import { ActionIcon, Text, Title } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { flushSync } from "react-dom";
import { client, ofTask } from "@/api/client";
import { refresh } from "@/api/queries";
import { type Card, type CardFilter, type Column, useCards } from "@/api/tasks";
import { useMayCreate } from "@/tasks/allowed";
import { COLUMN_NAMES, COLUMNS } from "@/tasks/columns";
import { confirmStop } from "@/tasks/controls";
import { openNewTask } from "@/tasks/NewTask";
import { ColumnIcon } from "@/tasks/StateIcon";
import { Refusal } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { nonce } from "@/ui/nonce";
import { showError } from "@/ui/toasts";
import classes from "./Board.module.css";
import { useCardWalk } from "./cardKeys";
import { isNarrowed } from "./Filters";
import { TaskCard } from "./TaskCard";

type Arrangement = Record<Column, Card[]>;

const EMPTY: Record<Column, string> = {
  todo: "Nothing is waiting for an agent.",
  in_progress: "Work that has started shows here.",
  in_review: "Finished work waits here for you.",
  done: "Accepted work ends up here.",
};

export function Columns({ filter }: { filter: CardFilter }) {
  useCardWalk();
  const lists = {
    todo: useCards({ ...filter, column: "todo" }),
    in_progress: useCards({ ...filter, column: "in_progress" }),
    in_review: useCards({ ...filter, column: "in_review" }),
    // It only grows, so its old end is of no interest.
    done: useCards({ ...filter, column: "done", order: "newest" }),
  };
  // The cards keep still from when one is lifted until the service has answered the drop.
  const [held, hold] = useState<Arrangement | null>(null);
  const shown = held ?? arrange(lists);
  const [liftedKey, setLiftedKey] = useState<string>();
  const lifted = COLUMNS.flatMap((column) => shown[column]).find(({ key }) => key === liftedKey);

  function lift({ draggableId }: { draggableId: string }) {
    flushSync(() => {
      hold({ ...shown });
      setLiftedKey(draggableId);
    });
  }

  function drop({ source, destination }: DropResult) {
    const [from, to] = [source.droppableId as Column, destination?.droppableId as Column];
    const card = shown[from][source.index];
    if (!card || !destination || (from === to && (source.index === destination.index || to === "done")))
      return hold(null);

    const moved = { ...shown, [from]: shown[from].toSpliced(source.index, 1) };
    const before = moved[to][destination.index]?.key ?? null;
    moved[to] = moved[to].toSpliced(destination.index, 0, card);
    const body = { ...(from !== to && { column: to }), ...(to !== "done" && { before }) };
    const move = async () => {
      hold(moved);
      await client.PATCH("/tasks/{key}", { ...ofTask(card.key), body }).catch(showError);
      await Promise.all(COLUMNS.map((column) => lists[column].query.refetch()));
      hold((now) => (now === moved ? null : now));
      refresh("change");
    };
    if (from === "in_progress" && to !== from) {
      hold(null);
      confirmStop(card.key, move);
    } else move();
  }

  return (
    <DragDropContext nonce={nonce} onBeforeCapture={lift} onDragEnd={drop}>
      <div className={classes.columns}>
        {COLUMNS.map((column) => (
          <Lane
            key={column}
            column={column}
            cards={shown[column]}
            query={lists[column].query}
            narrowed={isNarrowed(filter)}
            closed={lifted?.movable_to.includes(column) === false}
          />
        ))}
      </div>
    </DragDropContext>
  );
}

/** The columns are read one by one, so a card that has just moved may be in two. The later reading wins. */
function arrange(lists: Record<Column, ReturnType<typeof useCards>>): Arrangement {
  const oldestFirst = COLUMNS.toSorted((a, b) => lists[a].query.dataUpdatedAt - lists[b].query.dataUpdatedAt);
  const home = new Map(oldestFirst.flatMap((column) => lists[column].cards.map(({ key }) => [key, column] as const)));
  return Object.fromEntries(
    COLUMNS.map((column) => [column, lists[column].cards.filter(({ key }) => home.get(key) === column)]),
  ) as Arrangement;
}

interface LaneProps {
  column: Column;
  cards: Card[];
  query: ReturnType<typeof useCards>["query"];
  narrowed: boolean;
  /** The reader may not put the lifted card here. */
  closed: boolean;
}

function Lane({ column, cards, query, narrowed, closed }: LaneProps) {
  const mayCreate = useMayCreate();
  return (
    <section className={classes.lane} aria-label={COLUMN_NAMES[column]} data-column={column}>
      <div className={classes.heading}>
        <ColumnIcon column={column} />
        <Title order={2} fz="sm" fw={500}>
          {COLUMN_NAMES[column]}
        </Title>
        <Text c="dimmed">{query.data && `${cards.length}${query.hasNextPage ? "+" : ""}`}</Text>
        {column === "todo" && mayCreate && (
          <ActionIcon size="sm" ml="auto" aria-label="Add a task" onClick={openNewTask}>
            <Plus />
          </ActionIcon>
        )}
      </div>
      <Droppable droppableId={column} isDropDisabled={closed}>
        {(list, { isDraggingOver }) => (
          <div
            ref={list.innerRef}
            {...list.droppableProps}
            className={classes.cards}
            data-over={isDraggingOver || undefined}
          >
            {cards.map((card, index) => (
              <Draggable
                key={card.key}
                draggableId={card.key}
                index={index}
                isDragDisabled={card.movable_to.length === 0}
              >
                {(drag, { isDragging }) => <TaskCard card={card} drag={drag} lifted={isDragging} />}
              </Draggable>
            ))}
            {list.placeholder}
            {!!query.error?.status && <Refusal error={query.error} />}
            {query.isSuccess && cards.length === 0 && !isDraggingOver && (
              <Text size="xs" c="dimmed" ta="center" p="md">
                {narrowed ? "Nothing here fits." : EMPTY[column]}
              </Text>
            )}
            <More query={query} />
          </div>
        )}
      </Droppable>
    </section>
  );
}
