import { DragDropContext, Draggable, type DraggableChildrenFn, Droppable } from "@hello-pangea/dnd";
import { ActionIcon, Button, Group, Menu, UnstyledButton } from "@mantine/core";
import { ChevronRight, GripVertical, Maximize2, SlidersHorizontal, X } from "lucide-react";
import { nonce } from "@/ui/nonce";
import { keepsEscape } from "../editing";
import { usePlace } from "../place";
import { SECTIONS } from "../slots/sections";
import { applying, type OfTask, type Panel } from "../slots/types";
import { useLayout } from "./layout";
import classes from "./Sections.module.css";

export function Sections({ task }: OfTask) {
  const layout = useLayout(SECTIONS);
  const [enlarged, enlarge] = usePlace("section");
  const all = applying(layout.sections, task);
  const shown = all.filter(({ id }) => !layout.hidden.includes(id));
  const hidden = all.filter((section) => !shown.includes(section));
  const everyId = SECTIONS.map(({ id }) => id);

  const render: DraggableChildrenFn = (
    { innerRef, draggableProps, dragHandleProps },
    { isDragging },
    { draggableId },
  ) => {
    const { id, title, note, Body } = all.find((section) => section.id === draggableId) as Panel;
    const open = !layout.collapsed.includes(id);
    return (
      <section
        ref={innerRef}
        {...draggableProps}
        className={classes.section}
        aria-label={title}
        data-dragging={isDragging || undefined}
      >
        <header>
          <UnstyledButton
            className={classes.heading}
            aria-expanded={open}
            onClick={() => layout.mark("collapsed", [id], open)}
          >
            {title} <span>{note?.(task)}</span> <ChevronRight />
          </UnstyledButton>
          <div className={classes.tools}>
            <ActionIcon
              component="div"
              size={24}
              {...dragHandleProps}
              {...(isDragging && keepsEscape)}
              role="button"
              aria-label={`Move ${title}`}
            >
              <GripVertical />
            </ActionIcon>
            <ActionIcon size={24} aria-label={`Enlarge ${title}`} onClick={() => enlarge(id)}>
              <Maximize2 />
            </ActionIcon>
            <ActionIcon size={24} aria-label={`Hide ${title}`} onClick={() => layout.mark("hidden", [id], true)}>
              <X />
            </ActionIcon>
          </div>
        </header>
        {open && id !== enlarged && (
          <div className={classes.content}>
            <Body task={task} />
          </div>
        )}
      </section>
    );
  };

  return (
    <>
      <DragDropContext
        nonce={nonce}
        onDragEnd={({ draggableId, destination }) => {
          const onto = destination && shown[destination.index];
          if (onto) layout.move(draggableId, onto.id);
        }}
      >
        {/* The drawer is transformed, so what is dragged must be drawn outside it. */}
        <Droppable droppableId="sections" renderClone={render}>
          {({ innerRef, droppableProps, placeholder }) => (
            <div ref={innerRef} {...droppableProps} className={classes.sections}>
              {shown.map(({ id }, index) => (
                <Draggable key={id} draggableId={id} index={index} isDragDisabled={!!enlarged}>
                  {render}
                </Draggable>
              ))}
              {placeholder}
            </div>
          )}
        </Droppable>
      </DragDropContext>
      <Group className={classes.footer}>
        <Menu position="top-start" width={230}>
          <Menu.Target>
            <Button
              variant="subtle"
              color="gray"
              c="dimmed"
              size="compact-xs"
              fz="xs"
              leftSection={<SlidersHorizontal />}
            >
              Layout{hidden.length > 0 && ` · ${hidden.length} hidden`}
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {hidden.map(({ id, title }) => (
              <Menu.Item key={id} onClick={() => layout.mark("hidden", [id], false)}>
                Show {title}
              </Menu.Item>
            ))}
            {hidden.length > 1 && <Menu.Item onClick={() => layout.mark("hidden", everyId, false)}>Show all</Menu.Item>}
            {hidden.length > 0 && <Menu.Divider />}
            {shown.length > 0 && (
              <Menu.Item onClick={() => layout.mark("hidden", everyId, true)}>Hide all sections</Menu.Item>
            )}
            <Menu.Item onClick={layout.reset}>Reset layout</Menu.Item>
          </Menu.Dropdown>
        </Menu>
      </Group>
    </>
  );
}
