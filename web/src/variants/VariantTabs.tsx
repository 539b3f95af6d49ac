import { DragDropContext, Draggable, type DraggableProvided, Droppable, type DropResult } from "@hello-pangea/dnd";
import { Button } from "@mantine/core";
import { Scale } from "lucide-react";
import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { useLinkToTask } from "@/reshaping/parts";
import { useGoTo, usePlace } from "@/task/place";
import type { OfTask } from "@/task/slots/types";
import { StateIcon } from "@/tasks/StateIcon";
import { nonce } from "@/ui/nonce";
import { GroupMenu } from "./GroupMenu";
import { PickIcon } from "./Marks";
import { type Group, keysOf, useAgentName, useGroup, useGroupEdit, useJudgments, type Variant } from "./queries";
import classes from "./Variants.module.css";

export function VariantTabs({ task }: OfTask) {
  const { data: group } = useGroup(task.group_id);
  return group && <Tabs task={task} group={group} />;
}

function Tabs({ task, group }: OfTask & { group: Group }) {
  const [edit, goTo] = [useGroupEdit(group), useGoTo()];
  const band = useRef<HTMLDivElement>(null);
  const latest = useJudgments(group.id).data?.[0];
  const order = (edit.isPending && edit.variables.tasks) || keysOf(group);
  const variants = group.variants.toSorted((a, b) => order.indexOf(a.key) - order.indexOf(b.key));
  const tab = (variant: Variant | undefined, drag: DraggableProvided) =>
    variant ? <Tab variant={variant} current={variant.key === task.key} drag={drag} /> : <span />;

  useEffect(() => {
    band.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, []);

  function drop({ draggableId, source, destination }: DropResult) {
    if (destination && destination.index !== source.index)
      edit.mutate({ tasks: order.toSpliced(source.index, 1).toSpliced(destination.index, 0, draggableId) });
  }

  return (
    <div className={classes.band} ref={band}>
      <DragDropContext nonce={nonce} onDragEnd={drop}>
        {/* The copy that is dragged lives outside the drawer, whose transform would displace it. */}
        <Droppable
          droppableId="variants"
          direction="horizontal"
          renderClone={(drag, _, { source }) => tab(variants[source.index], drag)}
        >
          {(row) => (
            <nav
              className={classes.tabs}
              aria-label={`Variants of ${group.name}`}
              ref={row.innerRef}
              {...row.droppableProps}
            >
              {variants.map((variant, index) => (
                <Draggable key={variant.key} draggableId={variant.key} index={index} isDragDisabled={!!group.refusal}>
                  {(drag) => tab(variant, drag)}
                </Draggable>
              ))}
              {row.placeholder}
            </nav>
          )}
        </Droppable>
      </DragDropContext>
      {(latest || !group.refusal) && (
        <Button
          variant="default"
          size="compact-sm"
          flex="none"
          leftSection={<Scale />}
          onClick={() => goTo({ dialog: "judge", judgment: latest?.id ?? null })}
        >
          {!latest || latest.state === "failed" ? "Judge" : latest.state === "done" ? "Ranking" : "Judging…"}
        </Button>
      )}
      <GroupMenu task={task} group={group} />
    </div>
  );
}

function Tab({ variant, current, drag }: { variant: Variant; current: boolean; drag: DraggableProvided }) {
  const [[pane], linkTo, nameOf] = [usePlace("pane"), useLinkToTask(), useAgentName()];
  // It stays a link, although a handle calls itself a button.
  const handle = { ...drag.dragHandleProps, role: undefined };
  return (
    <Link
      ref={drag.innerRef}
      {...drag.draggableProps}
      {...handle}
      to={linkTo(variant.key, pane ? `pane=${pane}` : "")}
      className={classes.tab}
      aria-current={current ? "page" : undefined}
      data-pick={variant.pick}
    >
      <StateIcon task={variant} />
      <span>{nameOf(variant)}</span> <small>{variant.key}</small>
      <PickIcon variant={variant} />
    </Link>
  );
}
