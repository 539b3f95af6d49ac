import { ActionIcon, Box, Button, Text } from "@mantine/core";
import { useElementSize, useMergedRef } from "@mantine/hooks";
import { ArrowDown, ArrowUpToLine, MessagesSquare } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { useTask } from "@/api/tasks";
import { useRewoundTurns } from "@/reshaping/queries";
import { Empty } from "@/ui/Empty";
import { Refusal, Waiting } from "@/ui/Loaded";
import { EventRow } from "./EventRow";
import { Unfolded } from "./folds";
import { Speaking } from "./outputLinks";
import { VIEWS, type View } from "./rows";
import classes from "./Transcript.module.css";
import { useEventWindow } from "./useEventWindow";

const AT_END_PX = 32;
const READ_AHEAD_PX = 1500;

interface Props {
  taskKey: string;
  view?: keyof typeof VIEWS;
  /** Whether it holds a stream. Without one it is read again as the pulse says. */
  live?: boolean;
  empty?: ReactNode;
}

/** A task's events, from the end. It fills a flex column. */
export function Transcript({ taskKey, view = "conversation", live = true, empty }: Props) {
  return (
    <Speaking value={taskKey}>
      <Rows key={`${taskKey} ${view}`} taskKey={taskKey} view={VIEWS[view]} live={live} empty={empty} />
    </Speaking>
  );
}

function Rows({ taskKey, view, live, empty }: { taskKey: string; view: View; live: boolean; empty: ReactNode }) {
  const { events, slice } = useEventWindow(taskKey, view, live);
  const rows = useMemo(() => view.rowsOf(slice.events ?? []), [view, slice.events]);
  const [unfolded] = useState(() => new Set<string>());
  const [away, setAway] = useState(false);
  const list = useRef<VListHandle>(null);
  const before = useRef({ offset: 0, size: 0, room: 0 });
  const { ref: frame, height, width } = useElementSize();
  const box = useRef<HTMLDivElement>(null);
  const rewound = useRewoundTurns(taskKey);
  const latest = useTask(taskKey).data?.latest_update;

  function follow(following: boolean) {
    events.following = following;
    setAway(!following);
  }

  function readNear() {
    const { scrollOffset = 0, scrollSize = 0, viewportSize = 0 } = list.current ?? {};
    // A reader at the end needs earlier events only to fill the frame.
    const wanting = events.following
      ? rows.length < 60 && (slice.events?.length ?? 0) < 1000
      : scrollOffset < READ_AHEAD_PX;
    if (wanting) events.readEarlier();
    if (slice.later && !events.following && scrollSize - scrollOffset - viewportSize < READ_AHEAD_PX)
      events.readLater();
  }

  function onScroll(offset: number) {
    const { scrollSize: size = 0, viewportSize = 0 } = list.current ?? {};
    const [atEnd, up] = [size - offset - viewportSize < AT_END_PX, offset < before.current.offset];
    const room = box.current?.clientHeight ?? 0;
    // The offset also falls when rows above shrink or are dropped, or the frame grows. That is not the reader's doing.
    if (up && !atEnd && size >= before.current.size && room === before.current.room) follow(false);
    if (!up && atEnd && !slice.later) follow(true);
    before.current = { offset, size, room };
    readNear();
  }

  async function toStart() {
    follow(false);
    await events.readStart();
    list.current?.scrollTo(0);
  }

  function toEnd() {
    follow(true);
    events.readEnd();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    (event.key === "Home" ? toStart : toEnd)();
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: the end moves with each of these
  useLayoutEffect(() => {
    if (events.following && rows.length > 0) list.current?.scrollToIndex(rows.length - 1, { align: "end" });
  }, [slice, height, width]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a page may be too short to scroll
  useEffect(() => {
    const timer = setTimeout(readNear, 100);
    return () => clearTimeout(timer);
  }, [slice]);

  return (
    <div className={classes.frame} ref={useMergedRef(frame, box)}>
      <Refusal error={slice.error} m="md" />
      {!slice.events &&
        !slice.error &&
        (latest && view === VIEWS.conversation ? <Snapshot text={latest} /> : <Waiting />)}
      {slice.events && rows.length === 0 && (empty ?? <Empty icon={MessagesSquare} title="Nothing yet" />)}
      {rows.length > 0 && (
        <Unfolded value={unfolded}>
          <VList
            ref={list}
            data={rows}
            shift={slice.shifted}
            bufferSize={600}
            className={classes.list}
            role="region"
            aria-label={`${view.label} of ${taskKey}`}
            tabIndex={0}
            onScroll={onScroll}
            onWheel={({ deltaY }) => deltaY < 0 && !!list.current?.scrollOffset && follow(false)}
            onKeyDown={onKeyDown}
          >
            {(row) => <EventRow key={row.event.seq} {...row} rewound={rewound.includes(row.event.turn ?? -1)} />}
          </VList>
        </Unfolded>
      )}
      {away && (
        <div className={classes.jumps}>
          <ActionIcon variant="default" size={30} radius="xl" aria-label="Jump to the start" onClick={toStart}>
            <ArrowUpToLine />
          </ActionIcon>
          <Button variant="default" radius="xl" leftSection={<ArrowDown />} onClick={toEnd}>
            Jump to latest
          </Button>
        </div>
      )}
    </div>
  );
}

function Snapshot({ text }: { text: string }) {
  return (
    <Box className={classes.row} py="md">
      <Text lineClamp={12}>{text}</Text>
    </Box>
  );
}
