import { EditorItem } from "@/inside/slots";
import { ExportItem } from "@/packages/dialogs";
import { BranchItems } from "@/pulls/menuItems";
import { ReshapingItems } from "@/reshaping/slots";
import { SharingItem } from "@/sharing/Sharing";
import { ControlItems } from "@/tasks/controls";
import { DeleteItem, DialogItems, WorkflowItem } from "../menuItems";
import type { Parts } from "./types";

/** The items of "More actions". Each renders a `Menu.Item`. */
export const MORE_ACTIONS: Parts = {
  ControlItems,
  SharingItem,
  DialogItems,
  BranchItems,
  ReshapingItems,
  ExportItem,
  EditorItem,
  WorkflowItem,
  DeleteItem,
};
