import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, client, ofTask, type Schemas } from "@/api/client";
import { everyItem, useAgents } from "@/api/directory";

export type Group = Schemas["GroupView"];
export type Variant = Schemas["Variant"];
export type Judgment = Schemas["JudgmentView"];

export const ofGroup = (group_id: string) => ({ params: { path: { group_id } } });

export const useGroup = (id: string | null) =>
  api.useQuery("get", "/groups/{group_id}", ofGroup(id ?? ""), { enabled: !!id });

export const useJudgments = (group_id: string) =>
  useQuery({
    queryKey: ["judgments", group_id],
    queryFn: () =>
      everyItem((query) => client.GET("/groups/{group_id}/judgments", { params: { path: { group_id }, query } })),
  });

/** Edits the group as it is on screen: a variant that has joined meanwhile is not dropped. */
export const useGroupEdit = (group: Group) =>
  useMutation({
    mutationFn: (body: Schemas["GroupEdit"]) =>
      answer(
        client.PATCH("/groups/{group_id}", {
          params: { path: { group_id: group.id }, header: { "if-match": `"${group.version}"` } },
          body,
        }),
      ),
    onSuccess: (edited, _body, _result, { client: queries }) =>
      queries.setQueryData(["get", "/groups/{group_id}", ofGroup(group.id)], edited),
  });

/** Picking what a variant already is takes the mark off. */
export const usePick = () =>
  useMutation({
    mutationFn: ([{ key, pick: present }, pick]: [Variant, Schemas["Pick"]]) =>
      client.POST("/tasks/{key}/pick", { ...ofTask(key), body: { pick: pick === present ? null : pick } }),
  });

export function useAgentName(): (variant: Pick<Variant, "agent_id">) => string {
  const agents = useAgents().data;
  return ({ agent_id }) => agents?.find(({ id }) => id === agent_id)?.name ?? "Unassigned";
}

export const keysOf = (group: Group) => group.variants.map(({ key }) => key);
