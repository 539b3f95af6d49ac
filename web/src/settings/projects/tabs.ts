import type { ComponentType } from "react";
import type { Project } from "@/api/directory";
import { Checks } from "./Checks";
import { General } from "./General";
import { McpServers } from "./McpServers";
import { Members } from "./Members";
import { ProjectSecrets } from "./ProjectSecrets";
import { Repositories } from "./Repositories";
import { CopiedFiles } from "./ready/CopiedFiles";
import { Sandbox } from "./Sandbox";
import { Workflow } from "./Workflow";

export interface ProjectTab {
  /** Below /settings/projects/ID/. It also gets every path below its own. */
  path: string;
  label: string;
  administrators?: boolean;
  Component: ComponentType<{ project: Project }>;
}

export const PROJECT_TABS: ProjectTab[] = [
  { path: "general", label: "General", Component: General },
  { path: "members", label: "Members", Component: Members },
  { path: "repositories", label: "Repositories", Component: Repositories },
  { path: "sandbox", label: "Sandbox", Component: Sandbox },
  { path: "secrets", label: "Secrets", administrators: true, Component: ProjectSecrets },
  { path: "files", label: "Files", administrators: true, Component: CopiedFiles },
  { path: "workflow", label: "Workflow", Component: Workflow },
  { path: "checks", label: "Checks", Component: Checks },
  { path: "mcp", label: "MCP servers", Component: McpServers },
];
