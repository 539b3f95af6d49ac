import type { ComponentType, ReactNode } from "react";
import type { Schemas } from "@/api/client";
import type { Task } from "@/api/tasks";

export interface OfTask {
  task: Task;
}

/** A part of the page. It renders nothing where it does not apply. */
export type Part = ComponentType<OfTask>;

/** A part with a heading: a pane, a section or a dialog. */
export interface Panel {
  /** In the address, and in the remembered layout. */
  id: string;
  title: string;
  Body: Part;
  applies?: (task: Task) => boolean;
  /** Beside the title: a count, say. */
  note?: (task: Task) => ReactNode;
  /** For a pane: it also takes the room of the sections. */
  wide?: boolean;
}

/** On each entry of the follow-up history. `followUp` is null, and `number` 0, for the task's own instructions. */
export type HistoryAction = ComponentType<OfTask & { followUp: Schemas["FollowUpView"] | null; number: number }>;

export const applying = (panels: Panel[], task: Task) => panels.filter(({ applies }) => applies?.(task) ?? true);

/** Parts in the order in which they are shown. */
export type Parts = Record<string, Part>;
