import { SearchX } from "lucide-react";
import { memo, useState } from "react";
import { useSwipeable } from "react-swipeable";
import { type Card, type CardFilter, useCards } from "@/api/tasks";
import { PullBadges } from "@/pulls/PullBadges";
import { Badges } from "@/tasks/Badges";
import { ChangeSize, Cost } from "@/tasks/Figures";
import { pin, unpin, unsnooze } from "@/tasks/marks";
import { openSnooze } from "@/tasks/Snooze";
import { Ago } from "@/ui/Ago";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import classes from "./Board.module.css";
import { Assignee, CardTitle, Identity, SnoozeBadge, Tools } from "./CardParts";
import { useCardProps, useCardWalk } from "./cardKeys";
import { isNarrowed } from "./Filters";
import type { VIEWS } from "./views";

const SWIPE_PX = 80;

export function Rows({ filter, view }: { filter: CardFilter; view: (typeof VIEWS)[number] }) {
  useCardWalk();
  const { cards, query } = useCards({ ...filter, order: "newest", limit: 50 });
  const empty = isNarrowed(filter) ? (
    <Empty icon={SearchX} title="No task fits" hint="Change the search or the filters." />
  ) : (
    <Empty icon={view.icon} title="Nothing here" hint={view.empty} />
  );
  return (
    <div className={classes.rows}>
      <Loaded query={query}>
        {() => (cards.length ? cards.map((card) => <Row key={card.key} card={card} />) : empty)}
      </Loaded>
      <More query={query} />
    </div>
  );
}

function swipeOf({ mark }: Card, distance: number) {
  if (distance > 0) return mark?.pinned ? { label: "Unpin", apply: unpin } : { label: "Pin", apply: pin };
  if (mark?.snoozed_until) return { label: "Unsnooze", apply: unsnooze };
  return mark?.pinned ? { label: "Snooze", apply: openSnooze } : null;
}

const Row = memo(function Row({ card }: { card: Card }) {
  const [distance, setDistance] = useState(0);
  const swipe = distance ? swipeOf(card, distance) : null;
  const swipeable = useSwipeable({
    onSwiping: ({ deltaX, absX, absY }) => setDistance((now) => (now || absX > absY ? deltaX : 0)),
    onSwiped: ({ deltaX, absX }) => distance && absX > SWIPE_PX && swipeOf(card, deltaX)?.apply([card]),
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
      <div {...useCardProps(card)} className={classes.row} style={{ translate: swipe ? distance : 0 }}>
        <Identity card={card} />
        <CardTitle card={card} />
        <span className={classes.badges}>
          <Badges task={card} />
          <PullBadges pulls={card.pull_requests} />
          <SnoozeBadge card={card} />
        </span>
        <span className={classes.figures}>
          <ChangeSize task={card} />
          <Cost usage={card.usage} />
          <Ago time={card.last_activity_at ?? card.created_at} />
        </span>
        <Assignee card={card} />
        <Tools card={card} />
      </div>
    </div>
  );
});
