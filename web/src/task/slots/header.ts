import { RewoundBand } from "@/reshaping/Rewind";
import { Badges } from "@/tasks/Badges";
import { VariantTabs } from "@/variants/VariantTabs";
import type { Parts } from "./types";

/** Beside the task's key and state. */
export const HEADER: Parts = {
  Badges,
};

/** Strips of the full width, under the header. */
export const BANDS: Parts = {
  VariantTabs,
  RewoundBand,
};
