import { ActionIcon, Box, Group, Menu, Stack, Text, Tooltip } from "@mantine/core";
import { Check, History, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { api, type Schemas } from "@/api/client";
import { Composer } from "@/screens/Composer";
import parts from "@/screens/parts.module.css";
import { Choice } from "@/task/Choice";
import { confirm } from "@/ui/confirm";
import { Loaded } from "@/ui/Loaded";
import { Exchange } from "./Exchange";
import { type Chat, ofDialogue } from "./useDialogue";

const COLUMN = { w: "100%", maw: 820, mx: "auto", px: "md" };

const asOption = ({ id, name, provider }: Schemas["AnswererView"]) => ({
  value: id,
  label: provider === "command" ? `${name} (runs its command)` : name,
});

interface Props {
  chat: Chat;
  label: string;
  placeholder: string;
  empty: ReactNode;
  send: (text: string) => Promise<unknown>;
  /** Between the answers and the text box. */
  children?: ReactNode;
}

/** The questions and answers, and the box for the next. It fills a flex column. */
export function ChatBody({ chat, label, placeholder, empty, send, children }: Props) {
  const { dialogue, agents, agent } = chat;
  const scroller = useRef<HTMLDivElement>(null);
  async function sendAndFollow(text: string) {
    await send(text);
    scroller.current?.scrollTo({ top: 0 });
  }
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div ref={scroller} className={parts.fromTheEnd} role="log" aria-label="Questions and answers" tabIndex={0}>
        <Stack {...COLUMN} py="md" gap="lg" mb="auto" mt={dialogue ? undefined : "auto"}>
          <Loaded<unknown> query={chat.query}>
            {() =>
              dialogue?.questions.map((question) => (
                <Exchange key={question.at} dialogueId={dialogue.id} question={question} />
              )) ?? empty
            }
          </Loaded>
        </Stack>
      </div>
      <Box {...COLUMN} pb="sm">
        {agents?.length === 0 ? (
          <Text c="dimmed" ta="center" py="xs">
            No agent can answer you. That takes a role that may run tasks, and an account for an agent's provider.
          </Text>
        ) : (
          <>
            {children}
            <Composer
              draft={`dialogue:${chat.name}:text`}
              label={label}
              placeholder={placeholder}
              ways={[{ label: "Send", send: sendAndFollow }]}
            >
              {agents && agent && (
                <Choice
                  label="Answered by"
                  value={agent.id}
                  options={agents.map(asOption)}
                  onChange={chat.chooseAgent}
                  chevron
                />
              )}
            </Composer>
          </>
        )}
      </Box>
    </>
  );
}

/** A new chat, an earlier one, or deleting this one. */
export function ChatTools({ chat: { dialogue, earlier, choose } }: { chat: Chat }) {
  const remove = api.useMutation("delete", "/dialogues/{dialogue_id}", { onSuccess: () => choose(null) });
  const askToRemove = (id: string) =>
    confirm("Delete this chat?", "Its questions and answers are deleted for good.", "Delete", () =>
      remove.mutate(ofDialogue(id)),
    );
  return (
    <Group gap={2} ml="auto" wrap="nowrap">
      {dialogue && (
        <Tooltip label="New chat">
          <ActionIcon aria-label="New chat" onClick={() => choose(null)}>
            <Plus />
          </ActionIcon>
        </Tooltip>
      )}
      {earlier.length > 0 && (
        <Menu position="bottom-end" width={300}>
          <Menu.Target>
            <ActionIcon aria-label="Your chats" title="Your chats">
              <History />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            {earlier.map(({ id, title }) => (
              <Menu.Item key={id} rightSection={id === dialogue?.id && <Check />} onClick={() => choose(id)}>
                <Text truncate inherit maw={240}>
                  {title}
                </Text>
              </Menu.Item>
            ))}
            {dialogue && (
              <>
                <Menu.Divider />
                <Menu.Item color="red" leftSection={<Trash2 />} onClick={() => askToRemove(dialogue.id)}>
                  Delete this chat…
                </Menu.Item>
              </>
            )}
          </Menu.Dropdown>
        </Menu>
      )}
    </Group>
  );
}
