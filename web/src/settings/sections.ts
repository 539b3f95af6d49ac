import { Folder, type LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { Projects } from "./projects/Projects";

export interface Section {
  /** Below /settings/. It also gets every path below its own. */
  path: string;
  label: string;
  icon: LucideIcon;
  /** Only administrators see the sections under Administration. */
  group: "Personal" | "Workspace" | "Administration";
  Component: ComponentType;
}

export const SECTIONS: Section[] = [
  { path: "projects", label: "Projects", icon: Folder, group: "Workspace", Component: Projects },
];
