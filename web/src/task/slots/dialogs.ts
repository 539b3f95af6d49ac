import type { Panel } from "./types";

/** Dialogs that the address names, so that Back closes them. */
export const DIALOGS: Panel[] = [];
