import { ImportedRow } from "@/packages/ImportedRow";
import { LineageRows } from "@/reshaping/Lineage";
import { SandboxRow } from "@/sandboxes/SandboxRow";
import { SharingRows } from "@/sharing/Sharing";
import { AssigneeRow, PriorityRow, StatusRow } from "../sections/choices";
import {
  ActivityRow,
  ChangesRow,
  CostRow,
  CreatedRow,
  FollowUpsRow,
  LaterRunsRow,
  LinksRow,
  ProjectRow,
  ProviderRow,
} from "../sections/facts";
import type { Parts } from "./types";

/** The rows of the Details section. Each renders a `Detail`. */
export const DETAILS: Parts = {
  StatusRow,
  PriorityRow,
  AssigneeRow,
  ProjectRow,
  SharingRows,
  ProviderRow,
  ChangesRow,
  CostRow,
  FollowUpsRow,
  LaterRunsRow,
  LineageRows,
  LinksRow,
  ActivityRow,
  CreatedRow,
  SandboxRow,
  ImportedRow,
};
