import { RewindButton } from "@/reshaping/Rewind";
import type { HistoryAction } from "./types";

/** What can be done from each entry of the follow-up history. */
export const HISTORY_ACTIONS: Record<string, HistoryAction> = { RewindButton };
