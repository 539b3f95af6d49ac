import { Details } from "../sections/Details";
import type { Panel } from "./types";

/** The column beside the conversation, in its default order. */
export const SECTIONS: Panel[] = [{ id: "details", title: "Details", Body: Details }];
