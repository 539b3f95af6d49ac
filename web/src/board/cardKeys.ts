/** The keyboard and the pointer on a card or a row. */

import { useWindowEvent } from "@mantine/hooks";
import type { KeyboardEvent, MouseEvent } from "react";
import { useNavigate } from "react-router";
import type { Card } from "@/api/tasks";
import { isTile, may } from "@/tasks/allowed";
import { confirmDeletion } from "@/tasks/deletion";
import { pin, unpin } from "@/tasks/marks";
import { openSnooze } from "@/tasks/Snooze";
import { withTask } from "@/ui/address";
import { isShortcut } from "@/ui/keys";
import { useSelection } from "./selection";

const cardsIn = (root: ParentNode | null | undefined) => [
  ...(root?.querySelectorAll<HTMLElement>("[data-card]") ?? []),
];

/** J and K go through all cards. With a card in focus the arrows do too, and go from column to column. */
export function useCardWalk() {
  useWindowEvent("keydown", (event) => {
    if (!isShortcut(event) || document.querySelector("[aria-modal=true]")) return;
    const here = document.activeElement?.closest<HTMLElement>("[data-card]");
    const step = { j: 1, k: -1, ...(here && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
    const across = here && { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (step) {
      const cards = cardsIn(document);
      cards[here ? cards.indexOf(here) + step : 0]?.focus();
    } else if (across) {
      const columns = [...document.querySelectorAll("[data-column]:has([data-card])")];
      const index = columns.findIndex((column) => column.contains(here));
      const beside = cardsIn(columns[index + across]);
      (beside[cardsIn(columns[index]).indexOf(here)] ?? beside.at(-1))?.focus();
    } else return;
    event.preventDefault();
  });
}

export function useCardProps(card: Card) {
  const navigate = useNavigate();
  const selection = useSelection();
  const open = () => navigate(withTask(card.key));
  const keys: Record<string, () => unknown> = {
    Enter: open,
    x: () => !isTile(card) && selection.toggle(card.key),
    p: () => (card.mark?.pinned ? unpin : pin)([card]),
    s: () => openSnooze([card]),
    Delete: () => may(card, "tasks:delete") && confirmDeletion([card.key]),
  };
  return {
    role: "article",
    tabIndex: 0,
    "aria-label": `${card.key} ${card.title}`,
    "data-card": card.key,
    "data-tile": isTile(card) || undefined,
    "data-selected": selection.keys.has(card.key) || undefined,
    onClick(event: MouseEvent) {
      // React also sends clicks in the card's menus here, and a drag ends with a click that is prevented.
      const target = event.target as Element;
      if (event.defaultPrevented || !event.currentTarget.contains(target) || target.closest("a, button, input")) return;
      if (!isTile(card) && (event.shiftKey || selection.keys.size > 0)) selection.toggle(card.key);
      else open();
    },
    onKeyDown(event: KeyboardEvent) {
      const action = keys[event.key];
      if (!action || event.target !== event.currentTarget || !isShortcut(event)) return;
      event.preventDefault();
      action();
    },
  };
}
