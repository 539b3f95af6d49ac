import type { OfTask, Parts } from "./types";

export function Slot({ parts, task }: OfTask & { parts: Parts }) {
  return Object.entries(parts).map(([name, Part]) => <Part key={name} task={task} />);
}
