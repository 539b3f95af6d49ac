import { Columns3, type LucideIcon, Settings2 } from "lucide-react";
import type { ComponentType } from "react";
import { Board } from "./board/Board";
import { later } from "./ui/later";

const Settings = later(async () => (await import("./settings/Settings")).Settings);

export interface ScreenEntry {
  /** It also gets every path below this one. */
  path: string;
  label: string;
  icon: LucideIcon;
  /** Pressed after G. */
  key: string;
  Component: ComponentType;
  /** Shown beside the label. */
  Count?: ComponentType;
}

/** The sidebar, the routes and the command palette are all made from this list. */
export const SCREENS: ScreenEntry[] = [
  { path: "/board", label: "Board", icon: Columns3, key: "b", Component: Board },
  { path: "/settings", label: "Settings", icon: Settings2, key: ",", Component: Settings },
];
