import { useQuery } from "@tanstack/react-query";
import { client, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";

export type FollowUp = Schemas["ListedFollowUp"];

/** The queue and what is scheduled, or else those that were sent. */
export const useFollowUps = (key: string, sent = false) =>
  useQuery({
    queryKey: ["follow-ups", key, sent],
    queryFn: () =>
      everyItem((query) =>
        client.GET("/tasks/{key}/follow-ups", { params: { path: { key }, query: { ...query, sent } } }),
      ),
  });

export const useTaskAttachments = (key: string, enabled = true) =>
  useQuery({
    queryKey: ["attachments", key],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/attachments", { params: { path: { key }, query } })),
    enabled,
  });

export const ofFollowUp = (key: string, { id }: FollowUp) => ({ params: { path: { key, follow_up_id: id } } });

export const authorOf = ({ author, from_itself, send_at }: FollowUp) =>
  author ?? (from_itself ? "From this task" : send_at ? "From an agent" : "Automatic");
