import { useMutation, useQuery } from "@tanstack/react-query";
import { client, ofTask, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";

export type Turn = Schemas["TurnView"];

export const useTurns = (key: string, enabled = true) =>
  useQuery({
    queryKey: ["turns", key],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/turns", { params: { path: { key }, query } })),
    enabled,
  });

export const useRewinds = (key: string) =>
  useQuery({
    queryKey: ["rewinds", key],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/rewinds", { params: { path: { key }, query } })),
  }).data ?? [];

/** The turns that are no longer in the conversation. A task that was never rewound is not asked for its turns. */
export function useRewoundTurns(key: string): number[] {
  const turns = useTurns(key, useRewinds(key).length > 0).data ?? [];
  return turns.filter((turn) => turn.rewound).map((turn) => turn.number);
}

export const useUndo = (key: string) =>
  useMutation({
    mutationFn: (rewind: number) => client.POST("/tasks/{key}/rewind/undo", { ...ofTask(key), body: { rewind } }),
  });

export const turnName = (number: number) => (number ? `turn ${number}` : "the initial instructions");
