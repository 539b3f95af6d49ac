/** What a card and a row have in common. */

import { Checkbox, Text } from "@mantine/core";
import { ChevronDown, ChevronsUp, ChevronUp } from "lucide-react";
import { Link } from "react-router";
import { useAgent } from "@/api/directory";
import type { Card } from "@/api/tasks";
import { isTile } from "@/tasks/allowed";
import { PinMenu } from "@/tasks/PinMenu";
import { StateIcon } from "@/tasks/StateIcon";
import { TaskMenu } from "@/tasks/TaskMenu";
import { useLinkHere } from "@/ui/address";
import { Face } from "@/ui/Face";
import classes from "./Board.module.css";
import { useSelection } from "./selection";

const PRIORITY_LOOKS = {
  urgent: [ChevronsUp, "var(--mantine-color-red-text)"],
  high: [ChevronUp, "var(--mantine-color-orange-text)"],
  low: [ChevronDown, "currentColor"],
} as const;

/** The state's icon, which gives way to a checkbox under the pointer, then the key. */
export function Identity({ card }: { card: Card }) {
  const { keys, toggle } = useSelection();
  const [Priority, color] = card.priority === "normal" ? [] : PRIORITY_LOOKS[card.priority];
  return (
    <span className={classes.identity}>
      {isTile(card) ? (
        <StateIcon task={card} />
      ) : (
        <span className={classes.state}>
          <StateIcon task={card} />
          <Checkbox
            size="xs"
            tabIndex={-1}
            aria-label={`Select ${card.key}`}
            checked={keys.has(card.key)}
            onChange={() => toggle(card.key)}
          />
        </span>
      )}
      {card.key}
      {Priority && <Priority color={color} role="img" aria-label={`Priority: ${card.priority}`} />}
      {card.mark?.unread && <span className={classes.unread} role="img" aria-label="Unread" />}
    </span>
  );
}

export function CardTitle({ card }: { card: Card }) {
  return (
    <Link to={useLinkHere()({ task: card.key })} className={classes.title} tabIndex={-1} draggable={false}>
      {card.title}
    </Link>
  );
}

export function Tools({ card }: { card: Card }) {
  return (
    <span className={classes.tools} data-pinned={card.mark?.pinned || undefined}>
      <TaskMenu task={card} />
      <PinMenu task={card} size="sm" />
    </span>
  );
}

export function Assignee({ card, named }: { card: Card; named?: boolean }) {
  // A viewer is told the owner, and not the agent.
  const name = useAgent(card.agent_id)?.name ?? card.shared_by;
  return (
    name && (
      <span className={classes.assignee}>
        <Face name={name} size={20} />
        {named && (
          <Text span truncate inherit aria-hidden>
            {name}
          </Text>
        )}
      </span>
    )
  );
}
