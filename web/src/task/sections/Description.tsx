import { Markdown } from "@/ui/Markdown";
import type { OfTask } from "../slots/types";

export const Description = ({ task }: OfTask) => <Markdown>{task.description}</Markdown>;
