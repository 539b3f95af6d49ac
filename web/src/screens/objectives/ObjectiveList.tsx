import { DragDropContext, Draggable, Droppable, type DropResult } from "@hello-pangea/dnd";
import { useState } from "react";
import { api, ofObjective, type Schemas } from "@/api/client";
import { nonce } from "@/ui/nonce";
import { ObjectiveRow } from "./ObjectiveRow";
import classes from "./Objectives.module.css";

type Objective = Schemas["ObjectiveView"];

/** Objectives, which are dragged into order. */
export function ObjectiveList({ objectives, reread }: { objectives: Objective[]; reread: () => Promise<unknown> }) {
  // The rows keep still from when one is lifted until the service has answered the drop.
  const [held, hold] = useState<Objective[] | null>(null);
  const shown = held ?? objectives;
  const edit = api.useMutation("patch", "/objectives/{objective_id}", { onSettled: () => reread() });

  function drop({ source, destination }: DropResult) {
    const objective = shown[source.index];
    if (!objective || !destination || destination.index === source.index) return hold(null);
    const moved = shown.toSpliced(source.index, 1).toSpliced(destination.index, 0, objective);
    hold(moved);
    edit.mutate(
      { ...ofObjective(objective.id), body: { before: moved[destination.index + 1]?.id ?? null } },
      { onSettled: () => hold((now) => (now === moved ? null : now)) },
    );
  }

  return (
    <DragDropContext nonce={nonce} onBeforeDragStart={() => hold([...shown])} onDragEnd={drop}>
      <Droppable droppableId="objectives">
        {(list) => (
          <div ref={list.innerRef} {...list.droppableProps}>
            {shown.map((objective, index) => (
              <Draggable
                key={objective.id}
                draggableId={objective.id}
                index={index}
                isDragDisabled={!!objective.refusal}
              >
                {({ innerRef, draggableProps, dragHandleProps }, { isDragging }) => (
                  // It stays an article, although a handle calls itself a button.
                  <article
                    ref={innerRef}
                    {...draggableProps}
                    {...{ ...dragHandleProps, role: undefined }}
                    aria-label={objective.title}
                    className={classes.row}
                    data-lifted={isDragging || undefined}
                  >
                    <ObjectiveRow objective={objective} lifted={isDragging} />
                  </article>
                )}
              </Draggable>
            ))}
            {list.placeholder}
          </div>
        )}
      </Droppable>
    </DragDropContext>
  );
}
