import { useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import { everyItem, useProjects } from "@/api/directory";

const FIXED = { refresh: "never" } as const;

export const useProviders = () =>
  useQuery({
    queryKey: ["providers"],
    queryFn: () => everyItem((query) => client.GET("/providers", { params: { query } })),
    meta: FIXED,
  });

export const useTemplates = () =>
  useQuery({
    queryKey: ["agent-templates"],
    queryFn: () => everyItem((query) => client.GET("/agent-templates", { params: { query } })),
    meta: FIXED,
  });

export const useAccounts = () =>
  useQuery({
    queryKey: ["accounts"],
    queryFn: () => everyItem((query) => client.GET("/accounts", { params: { query } })),
  });

export function useProjectNames(): (ids: string[]) => string {
  const projects = useProjects().data ?? [];
  return (ids) => projects.flatMap(({ id, name }) => (ids.includes(id) ? name : [])).join(", ");
}
