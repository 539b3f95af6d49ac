import { Anchor, Badge, Box, Center, Divider, Group, Text } from "@mantine/core";
import { CornerDownRight, Dot, Paperclip } from "lucide-react";
import { Fragment, memo } from "react";
import { API, type Schemas } from "@/api/client";
import { Face } from "@/ui/Face";
import { bytes, fullTime } from "@/ui/format";
import { Prose } from "../Prose";

type Message = Schemas["MessageWithFiles"];

const days = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export function Messages({ messages }: { messages: Message[] }) {
  const dates = messages.map(({ at }) => days.format(new Date(at)));
  return messages.map((message, place) => (
    <Fragment key={message.id}>
      {dates[place] !== dates[place - 1] && <Divider my="xs" color="var(--line)" label={dates[place]} />}
      {message.kind === "person" || message.kind === "lead" ? <Said message={message} /> : <Note message={message} />}
    </Fragment>
  ));
}

function Time({ at }: { at: string }) {
  return (
    <Text component="time" dateTime={at} title={fullTime(at)} size="xs" c="dimmed" flex="none" lh="1.25rem">
      {clock.format(new Date(at))}
    </Text>
  );
}

const Said = memo(function Said({ message: { author, kind, text, at, attachments } }: { message: Message }) {
  return (
    <Group component="article" gap="sm" py={8} wrap="nowrap" align="flex-start">
      <Face name={author} size={28} />
      <Box miw={0} flex={1}>
        <Group gap={8}>
          <Text fw={600}>{author}</Text>
          {kind === "lead" && <Badge>Lead</Badge>}
          <Time at={at} />
        </Group>
        <Prose>{text}</Prose>
        {attachments.map(({ id, name, size }) => (
          <Group key={id} gap={6} mt={4} c="dimmed" fz="xs" wrap="nowrap">
            <Paperclip />
            <Anchor href={`${API}/attachments/${id}`} download inherit truncate>
              {name}
            </Anchor>
            {bytes(size)}
          </Group>
        ))}
      </Box>
    </Group>
  );
});

/** What Stoker reports, or what someone told an agent. */
const Note = memo(function Note({ message: { author, kind, text, at } }: { message: Message }) {
  return (
    <Group component="article" gap="sm" py={3} wrap="nowrap" align="flex-start" c="dimmed">
      <Center w={28} h={20} flex="none">
        {kind === "intervention" ? <CornerDownRight /> : <Dot />}
      </Center>
      {kind === "intervention" && <Text fw={500}>{author}</Text>}
      <Box miw={0} flex={1}>
        <Prose>{text}</Prose>
      </Box>
      <Time at={at} />
    </Group>
  );
});
