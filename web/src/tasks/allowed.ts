/** What the reader may do, as the API tells it. */

import type { Schemas } from "@/api/client";
import { useProjects } from "@/api/directory";
import type { Task } from "@/api/tasks";

export type Permission = Schemas["Permission"];

export const may = ({ allowed }: { allowed: Permission[] }, permission: Permission) => allowed.includes(permission);

/** The reader gets only the viewer's page of it. */
export const isTile = (task: { allowed: Permission[] }) => !may(task, "tasks:view");

/** The open projects in which the reader holds a permission. */
export const useProjectsWith = (permission: Permission) =>
  useProjects().data?.filter((project) => !project.archived && may(project, permission)) ?? [];

export const useMayCreate = () => useProjectsWith("tasks:create").length > 0;

/** What a run that waits for approval will be allowed to do. */
export function grantedIn(permissions: Task["permissions"]): string {
  const names = Object.entries(permissions ?? {}).flatMap(([name, allowed]) => (allowed ? name : []));
  return `Permissions: ${names.join(", ") || "none"}.`;
}

/** A question to a lead or a judge: it is in no list, has one run, and goes once it is over. */
export const isQuestion = (key: string) => key.toUpperCase().startsWith("LD-");
