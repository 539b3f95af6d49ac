/** What the dialogs that reshape a task share. */

import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Stack, Text, Textarea } from "@mantine/core";
import type { ReactNode } from "react";
import { type To, useLocation, useMatch } from "react-router";
import type { Agent } from "@/api/directory";
import { AttachButton, AttachedFiles, type Attachments } from "@/ui/Attachments";
import { useLinkHere } from "@/ui/address";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import type { Turn } from "./queries";

/** Makes links to another task, in the drawer or as a page, as this one is shown. */
export function useLinkToTask(): (key: string, hash?: string) => To {
  const [asPage, { search }, here] = [useMatch("/tasks/:key"), useLocation(), useLinkHere()];
  const inDrawer = !asPage || new URLSearchParams(search).has("task");
  return (key, hash = "") =>
    inDrawer ? { ...(here({ task: key }) as object), hash } : { pathname: `/tasks/${key}`, search, hash };
}

interface FormProps {
  submit: string;
  onSubmit: () => void;
  sending: { isPending: boolean; error: unknown };
  /** Why it cannot be sent. It takes the place of the hint. */
  refusal?: string | null | false;
  hint?: string;
  attachments?: Attachments;
  children: ReactNode;
}

export function DialogForm({ submit, onSubmit, sending, refusal, hint, attachments, children }: FormProps) {
  const disabled = !!refusal || attachments?.uploading;
  return (
    <form
      {...attachments?.dropZone}
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabled && !sending.isPending) onSubmit();
      }}
    >
      <Stack gap="md">
        {children}
        {attachments && <AttachedFiles attachments={attachments} />}
        <Refusal error={sending.error} />
        <Group gap="sm" wrap="nowrap">
          {attachments && <AttachButton attachments={attachments} />}
          <Text size="xs" c="dimmed" flex={1}>
            {refusal || hint}
          </Text>
          <Button type="submit" flex="none" loading={sending.isPending} disabled={disabled}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

interface AgentsProps {
  agents: Agent[];
  description: string;
  value: string[];
  onChange: (ids: string[]) => void;
}

export function AgentsField({ agents, ...group }: AgentsProps) {
  return (
    <Checkbox.Group label="Agents" {...group}>
      <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs" mt={8}>
        {agents.map(({ id, name, provider, model }) => (
          <Checkbox key={id} value={id} label={name} description={model ?? provider} />
        ))}
      </SimpleGrid>
    </Checkbox.Group>
  );
}

export function Instructions({ value, onChange }: { value: string; onChange: (text: string) => void }) {
  return (
    <Textarea
      label="Instructions"
      placeholder="What the agent should do, and how to tell that it is done"
      autosize
      minRows={4}
      maxRows={12}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

interface TurnProps {
  label: string;
  turns: Turn[];
  value: number | null;
  onChange: (turn: number | null) => void;
  /** The name of choosing none. */
  none?: string;
  needsFiles?: boolean;
}

const OPENING_CHARS = 70;

export function TurnField({ label, turns, value, onChange, none, needsFiles }: TurnProps) {
  const options = turns.map(({ number, prompt, rewound, has_files }) => {
    const line = prompt.trim().split("\n")[0] ?? "";
    const opening = line.length > OPENING_CHARS ? `${line.slice(0, OPENING_CHARS)}…` : line;
    const name = `${number ? `Turn ${number}` : "Initial instructions"}${rewound ? " (rewound)" : ""}`;
    return { value: `${number}`, label: `${name}: ${opening}`, disabled: needsFiles && !has_files };
  });
  return (
    <NativeSelect
      label={label}
      data={[...(none ? [{ value: "", label: none }] : []), ...options]}
      value={`${value ?? ""}`}
      onChange={({ target }) => onChange(target.value ? Number(target.value) : null)}
    />
  );
}
