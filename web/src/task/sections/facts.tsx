import { fullTime } from "@/ui/format";
import type { OfTask } from "../slots/types";
import { Detail } from "./Detail";

export const CreatedRow = ({ task }: OfTask) => <Detail label="Created">{fullTime(task.created_at)}</Detail>;
