import { Description } from "../sections/Description";
import type { Panel } from "./types";

/** The tabs of the main area. A body is the child of a flex column, and scrolls by itself. */
export const PANES: Panel[] = [{ id: "conversation", title: "Conversation", Body: Description }];
