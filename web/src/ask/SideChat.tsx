import { Text } from "@mantine/core";
import { Lock, MessageCircleQuestionMark } from "lucide-react";
import { client, ofTask } from "@/api/client";
import type { OfTask } from "@/task/slots/types";
import { Empty } from "@/ui/Empty";
import classes from "./Ask.module.css";
import { ChatBody, ChatTools } from "./Chat";
import { ofDialogue, useDialogue } from "./useDialogue";

export function SideChat({ task }: OfTask) {
  const chat = useDialogue(task.key);
  const { dialogue } = chat;
  function send(text: string) {
    const body = { text, agent_id: chat.agent?.id };
    return chat.show(
      dialogue
        ? client.POST("/dialogues/{dialogue_id}/questions", { ...ofDialogue(dialogue.id), body })
        : client.POST("/tasks/{key}/side-chats", { ...ofTask(task.key), body }),
    );
  }
  const hint = "Only you see it. The agent is not interrupted, and nothing enters the task's history.";
  return (
    <>
      {chat.earlier.length > 0 && (
        <div className={classes.strip}>
          <Lock />
          <Text size="xs" truncate>
            Only you see this. The agent does not hear it.
          </Text>
          <ChatTools chat={chat} />
        </div>
      )}
      <ChatBody
        chat={chat}
        label="Side question"
        placeholder="Ask about this task's conversation…"
        empty={<Empty icon={MessageCircleQuestionMark} title="Ask on the side" hint={hint} />}
        send={send}
      />
    </>
  );
}
