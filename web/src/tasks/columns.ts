import type { Schemas } from "@/api/client";
import type { Column } from "@/api/tasks";
import { spoken } from "@/ui/format";

export const COLUMN_NAMES: Record<Column, string> = {
  todo: "To do",
  in_progress: "In progress",
  in_review: "In review",
  done: "Done",
};
export const COLUMNS = Object.keys(COLUMN_NAMES) as Column[];

const priorities: Schemas["Priority"][] = ["urgent", "high", "normal", "low"];
export const PRIORITIES = priorities.map((value) => ({ value, label: spoken(value) }));
