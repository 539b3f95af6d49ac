import { CreatedRow } from "../sections/facts";
import type { Parts } from "./types";

/** The rows of the Details section. Each renders a `Detail`. */
export const DETAILS: Parts = {
  CreatedRow,
};
