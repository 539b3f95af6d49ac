import { type ReactNode, useState } from "react";
import { useSwipeable } from "react-swipeable";
import { type Marked, pin, unpin, unsnooze } from "./marks";
import { openSnooze } from "./Snooze";
import classes from "./Swipeable.module.css";

const SWIPE_PX = 80;

function swipeOf({ mark }: Marked, distance: number) {
  if (distance > 0) return mark?.pinned ? { label: "Unpin", apply: unpin } : { label: "Pin", apply: pin };
  if (mark?.snoozed_until) return { label: "Unsnooze", apply: unsnooze };
  return mark?.pinned ? { label: "Snooze", apply: openSnooze } : null;
}

/** A row that is swiped right to pin or unpin it, and left to snooze or unsnooze it. */
export function Swipeable({ item, disabled, children }: { item: Marked; disabled?: boolean; children: ReactNode }) {
  const [distance, setDistance] = useState(0);
  const swipe = distance ? swipeOf(item, distance) : null;
  const swipeable = useSwipeable({
    onSwiping: ({ deltaX, absX, absY }) => setDistance((now) => (!disabled && (now || absX > absY) ? deltaX : 0)),
    onSwiped: ({ deltaX, absX }) => distance && absX > SWIPE_PX && swipeOf(item, deltaX)?.apply([item]),
    onTouchEndOrOnMouseUp: () => setDistance(0),
  });
  return (
    <div {...swipeable} className={classes.swipe} onTouchCancel={() => setDistance(0)}>
      {swipe && (
        <div
          className={classes.behind}
          data-side={distance > 0 ? "start" : "end"}
          data-armed={Math.abs(distance) > SWIPE_PX || undefined}
        >
          {swipe.label}
        </div>
      )}
      <div className={classes.front} style={{ translate: swipe ? distance : 0 }}>
        {children}
      </div>
    </div>
  );
}
