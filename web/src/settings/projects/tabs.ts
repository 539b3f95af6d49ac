import type { ComponentType } from "react";
import type { Project } from "@/api/directory";
import { General } from "./General";

export interface ProjectTab {
  /** Below /settings/projects/ID/. It also gets every path below its own. */
  path: string;
  label: string;
  administrators?: boolean;
  Component: ComponentType<{ project: Project }>;
}

export const PROJECT_TABS: ProjectTab[] = [{ path: "general", label: "General", Component: General }];
