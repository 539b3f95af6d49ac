import type { DraggableProvided } from "@hello-pangea/dnd";
import { memo } from "react";
import type { Card } from "@/api/tasks";
import { PullBadges } from "@/pulls/PullBadges";
import { Badges } from "@/tasks/Badges";
import { ChangeSize, Cost } from "@/tasks/Figures";
import { Ago } from "@/ui/Ago";
import { counted } from "@/ui/format";
import { WithCode } from "@/ui/WithCode";
import classes from "./Board.module.css";
import { Assignee, CardTitle, Identity, Tools } from "./CardParts";
import { useCardProps } from "./cardKeys";

export function TaskCard({ card, drag, lifted }: { card: Card; drag: DraggableProvided; lifted: boolean }) {
  return (
    <div
      ref={drag.innerRef}
      {...drag.draggableProps}
      {...drag.dragHandleProps}
      {...useCardProps(card)}
      className={classes.card}
      data-lifted={lifted || undefined}
    >
      <Content card={card} />
    </div>
  );
}

/** Agents write Markdown, whose commonest marks are noise in two lines of small print. */
const unmarked = (text: string | null) => text?.replace(/^#+ |\*\*|`/gm, "");

const Content = memo(function Content({ card }: { card: Card }) {
  // In these two the column says it all.
  const plain = card.state === "completed" || (card.state === "idle" && !card.hold);
  const reason = plain ? null : card.reason;
  const line = reason ?? card.headway?.doing ?? (card.column === "done" ? null : unmarked(card.latest_update));
  return (
    <>
      <div className={classes.line}>
        <Identity card={card} />
        <Tools card={card} />
      </div>
      <CardTitle card={card} />
      <div className={classes.badges}>
        <Badges task={card} />
        <PullBadges pulls={card.pull_requests} />
      </div>
      {line && <div className={classes.update}>{reason ? <WithCode text={reason} /> : line}</div>}
      <Headway card={card} />
      <div className={classes.line}>
        <Assignee card={card} named />
        <ChangeSize task={card} />
        <Cost usage={card.usage} />
      </div>
    </>
  );
});

function Headway({ card: { headway, state, last_activity_at } }: { card: Card }) {
  if (!headway) return null;
  const active = last_activity_at && Date.parse(last_activity_at) >= Date.parse(headway.started_at);
  return (
    <>
      <div
        className={classes.bar}
        data-moving={state === "running" || undefined}
        role="progressbar"
        aria-label="Turn in progress"
      />
      <div className={classes.line}>
        <span>
          <Ago time={headway.started_at} suffix="" />
          {headway.steps > 0 && ` · ${counted(headway.steps, "step")}`}
        </span>
        <span>
          {active ? (
            <>
              active <Ago time={last_activity_at} />
            </>
          ) : (
            "no output yet"
          )}
        </span>
      </div>
    </>
  );
}
