import { useQuery } from "@tanstack/react-query";
import { answer, api, client, type Schemas } from "@/api/client";
import { queries } from "@/api/queries";
import { useDraft } from "@/ui/useDraft";

export type Dialogue = Schemas["DialogueView"];
export type Question = Schemas["QuestionView"];

export const ofDialogue = (dialogue_id: string) => ({ params: { path: { dialogue_id } } });

const NEW = "new";
const LATEST = { limit: 30 };

/** The reader's side chats about a task, or with no task their chats with Ask, and the one that is shown. */
export function useDialogue(key?: string) {
  const [chosen, choose] = useDraft(`dialogue:${key ?? "ask"}`, "");
  const [chosenAgent, chooseAgent] = useDraft(`dialogue:${key ?? "ask"}:agent`, "");
  const list = useQuery({
    queryKey: ["dialogues", key],
    queryFn: () =>
      answer(
        key
          ? client.GET("/tasks/{key}/side-chats", { params: { path: { key }, query: LATEST } })
          : client.GET("/ask", { params: { query: LATEST } }),
      ),
  });
  const id = chosen === NEW ? undefined : chosen || list.data?.items[0]?.id;
  const shown = useQuery({
    queryKey: ["dialogue", id],
    queryFn: () => answer(client.GET("/dialogues/{dialogue_id}", ofDialogue(id ?? ""))),
    enabled: !!id,
  });
  const agents = api.useQuery("get", "/ask/agents", { params: { query: { task: key } } }).data?.items;
  const dialogue = id && shown.error?.status !== 404 ? shown.data : undefined;
  const wanted = [chosenAgent, dialogue?.agent_id].flatMap((each) => agents?.find((agent) => agent.id === each) ?? []);
  return {
    name: key ?? "ask",
    earlier: list.data?.items ?? [],
    dialogue,
    /** For `Loaded`: null is a chat that has yet to begin. */
    query: id && shown.error?.status !== 404 ? shown : { data: list.data && null, error: list.error },
    agents,
    agent: wanted[0] ?? agents?.[0],
    chooseAgent,
    choose: (next: string | null) => choose(next ?? NEW),
    async show(call: Promise<{ data?: Dialogue }>) {
      const got = await answer(call);
      queries.setQueryData(["dialogue", got.id], got);
      choose(got.id);
    },
  };
}

export type Chat = ReturnType<typeof useDialogue>;
