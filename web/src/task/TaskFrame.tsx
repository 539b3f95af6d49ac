import { Tabs } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { Suspense, use, useRef } from "react";
import { useAskIsOpen } from "@/ask/open";
import { useParameter } from "@/ui/address";
import { Waiting } from "@/ui/Loaded";
import { Dialogs } from "./Dialogs";
import { Header } from "./Header";
import { Covered, usePlace } from "./place";
import { Sections } from "./sections/Sections";
import { BANDS } from "./slots/header";
import { PANES } from "./slots/panes";
import { Slot } from "./slots/Slot";
import { applying, type OfTask, type Panel } from "./slots/types";
import classes from "./Task.module.css";
import { useMark } from "./useMark";
import { useTaskKeys } from "./useTaskKeys";

const NARROW = "(width < 62em)";
const NARROW_BESIDE_ASK = "(width < 62em), (75em <= width < 104em)";
const SECTIONS_PANE: Panel = { id: "details", title: "Details", Body: Sections };

const reveal = (tab: HTMLElement | null) => void tab?.scrollIntoView({ block: "nearest", inline: "nearest" });

type Props = OfTask & { onClose?: () => void };

export function TaskFrame(props: Props) {
  const [inDrawer] = useParameter("task");
  return (
    <Covered value={!!inDrawer && !props.onClose}>
      <Parts {...props} />
    </Covered>
  );
}

/** The header, the panes, and the sections beside them. With no room beside them, the sections are a pane too. */
function Parts({ task, onClose }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const covered = use(Covered);
  const mark = useMark(task);
  useTaskKeys(task, mark, () => (covered ? null : frame.current));
  const besideAsk = useAskIsOpen()[0] && !onClose;
  const narrow = useMediaQuery(besideAsk ? NARROW_BESIDE_ASK : NARROW, false, { getInitialValueInEffect: false });
  const [chosen, choose] = usePlace("pane");
  const panes = applying(narrow ? PANES.toSpliced(1, 0, SECTIONS_PANE) : PANES, task);
  const pane = panes.find(({ id }) => id === chosen) ?? (panes[0] as Panel);
  return (
    <div className={classes.task} ref={frame}>
      {!covered && <title>{`${task.key} ${task.title} · Stoker`}</title>}
      <Header task={task} mark={mark} onClose={onClose} />
      <Slot parts={BANDS} task={task} />
      <div className={classes.body}>
        <Tabs
          value={pane.id}
          onChange={(id) => id !== pane.id && choose(id === panes[0]?.id ? null : id)}
          classNames={{ root: classes.main, list: classes.tabs, tab: classes.tab, panel: classes.pane }}
        >
          <Tabs.List aria-label="Parts of the task">
            {panes.map(({ id, title, note }) => (
              <Tabs.Tab key={id} value={id} ref={id === pane.id ? reveal : undefined} data-pane>
                {title} <span className={classes.note}>{note?.(task)}</span>
              </Tabs.Tab>
            ))}
          </Tabs.List>
          <Tabs.Panel key={pane.id} value={pane.id}>
            <Suspense fallback={<Waiting />}>
              <pane.Body task={task} />
            </Suspense>
          </Tabs.Panel>
        </Tabs>
        {!narrow && !pane.wide && (
          <div className={classes.side}>
            <Sections task={task} />
          </div>
        )}
      </div>
      <Dialogs task={task} />
    </div>
  );
}
