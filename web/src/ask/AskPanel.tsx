import { CloseButton, Group, Switch, Text, Title, Tooltip } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useEffect, useRef } from "react";
import { client } from "@/api/client";
import { Empty } from "@/ui/Empty";
import classes from "./Ask.module.css";
import { ChatBody, ChatTools } from "./Chat";
import { focusIfJustOpened, useTaskOnScreen } from "./open";
import { ofDialogue, useDialogue } from "./useDialogue";

export function AskPanel({ onClose }: { onClose: () => void }) {
  const chat = useDialogue();
  const { dialogue } = chat;
  const viewing = useTaskOnScreen();
  useEffect(focusIfJustOpened, []);
  const [usually, setUsually] = useLocalStorage({
    key: "ask:allow-actions",
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const allow = useMutation({
    async mutationFn(allow_actions: boolean) {
      setUsually(allow_actions);
      if (!dialogue) return;
      await chat.show(
        client.PATCH("/dialogues/{dialogue_id}", { ...ofDialogue(dialogue.id), body: { allow_actions } }),
      );
    },
  });
  const allowed = allow.isPending ? allow.variables : (dialogue?.allow_actions ?? usually);

  const switched = useRef<Promise<void>>(null);
  function toggle() {
    switched.current = allow.mutateAsync(!allowed).catch(() => {});
  }

  async function send(text: string) {
    // Or the question could overtake the switch.
    await switched.current;
    const body = { text, viewing, agent_id: chat.agent?.id };
    return chat.show(
      dialogue
        ? client.POST("/dialogues/{dialogue_id}/questions", { ...ofDialogue(dialogue.id), body })
        : client.POST("/ask", { body: { ...body, allow_actions: allowed } }),
    );
  }

  const hint =
    "It answers from the tasks that you may see. With Allow Actions on, it also prepares changes for you to confirm.";
  return (
    <aside
      id="ask"
      className={classes.panel}
      aria-label="Ask"
      onKeyDown={({ key, target, currentTarget }) =>
        key === "Escape" && currentTarget.contains(target as Node) && onClose()
      }
    >
      <header className={classes.bar}>
        <Title order={2} fz="md" fw={600}>
          Ask
        </Title>
        <ChatTools chat={chat} />
        <CloseButton aria-label="Close Ask" onClick={onClose} />
      </header>
      <ChatBody
        chat={chat}
        label="Question"
        placeholder={viewing ? `Ask about ${viewing}, or any other task…` : "Ask about your tasks…"}
        empty={<Empty icon={Sparkles} title="What would you like to know?" hint={hint} />}
        send={send}
      >
        <Group justify="space-between" px={4} py={8}>
          <Tooltip label="Ask may prepare cards. Nothing happens until you confirm one." refProp="rootRef">
            <Switch size="xs" label="Allow Actions" checked={allowed} onChange={toggle} />
          </Tooltip>
          <Text size="xs" c="dimmed">
            Only you see this chat
          </Text>
        </Group>
      </ChatBody>
    </aside>
  );
}
