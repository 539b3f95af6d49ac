/** The short lists that many screens look things up in. */

import { useQuery } from "@tanstack/react-query";
import { answer, api, client, type Schemas } from "./client";

export type Project = Schemas["ProjectView"];
export type Agent = Schemas["AgentView"];

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** Reads a list to its end. For lists that people make by hand, never for tasks or events. */
export async function everyItem<Item>(
  read: (query: { limit: number; cursor?: string }) => Promise<{ data?: Page<Item> }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await answer(read({ limit: 1000, cursor }));
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return items;
}

export const useService = () => api.useQuery("get", "/service");

export const useProjects = () =>
  useQuery({
    queryKey: ["projects"],
    queryFn: () => everyItem((query) => client.GET("/projects", { params: { query } })),
  });

export const useAgents = () =>
  useQuery({ queryKey: ["agents"], queryFn: () => everyItem((query) => client.GET("/agents", { params: { query } })) });

export const useAgent = (id: string | null | undefined) => useAgents().data?.find((agent) => agent.id === id);

/** The agents that a project's tasks can be given to. A task's `present` agent is listed even if it no longer can. */
export const useAssignees = (projectId: string | undefined, present?: string | null) =>
  useAgents().data?.filter(
    ({ id, assignable_in }) => id === present || (projectId && assignable_in.includes(projectId)),
  ) ?? [];

export const agentOption = ({ id, name, provider }: Agent) => ({ value: id, label: `${name} (${provider})` });

export const useMe = () => api.useQuery("get", "/me");

export const useAdministrator = () => useMe().data?.administrator ?? false;
