import { SearchX } from "lucide-react";
import { memo } from "react";
import { type Card, type CardFilter, useCards } from "@/api/tasks";
import { PullBadges } from "@/pulls/PullBadges";
import { Badges } from "@/tasks/Badges";
import { ChangeSize, Cost } from "@/tasks/Figures";
import { SnoozeBadge } from "@/tasks/Snooze";
import { Swipeable } from "@/tasks/Swipeable";
import { Ago } from "@/ui/Ago";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import classes from "./Board.module.css";
import { Assignee, CardTitle, Identity, Tools } from "./CardParts";
import { useCardProps, useCardWalk } from "./cardKeys";
import { isNarrowed } from "./Filters";
import type { VIEWS } from "./views";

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

const Row = memo(function Row({ card }: { card: Card }) {
  return (
    <Swipeable item={card}>
      <div {...useCardProps(card)} className={classes.row}>
        <Identity card={card} />
        <CardTitle card={card} />
        <span className={classes.badges}>
          <Badges task={card} />
          <PullBadges pulls={card.pull_requests} />
          <SnoozeBadge item={card} />
        </span>
        <span className={classes.figures}>
          <ChangeSize task={card} />
          <Cost usage={card.usage} />
          <Ago time={card.last_activity_at ?? card.created_at} />
        </span>
        <Assignee card={card} />
        <Tools card={card} />
      </div>
    </Swipeable>
  );
});
