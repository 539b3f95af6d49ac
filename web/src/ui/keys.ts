import type { KeyboardEvent } from "react";

/** For a form's onKeyDown. */
export function submitOnCtrlEnter(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    event.stopPropagation();
    event.currentTarget.requestSubmit();
  }
}

export const MOD = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

/** Whether a key press is a shortcut, and not typing or meant for a dialog. */
export function isShortcut(
  event: Pick<KeyboardEvent, "ctrlKey" | "metaKey" | "altKey" | "defaultPrevented"> & { target: unknown },
) {
  const typing =
    event.target instanceof Element &&
    event.target.closest("input:not([type=checkbox]), textarea, select, [role=menu], .mantine-Modal-root");
  return !typing && !event.ctrlKey && !event.metaKey && !event.altKey && !event.defaultPrevented;
}
