/** The body of the viewer's page, which is also its preview. */

import { Badge, Group, Stack, Text, Title } from "@mantine/core";
import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { client, type Schemas } from "@/api/client";
import { DiffViewer } from "@/task/diff/DiffViewer";
import { Ago } from "@/ui/Ago";
import { Face } from "@/ui/Face";
import { counted } from "@/ui/format";
import { Markdown } from "@/ui/Markdown";
import classes from "./sharing.module.css";

export type Page = Schemas["ViewerPage"];

/** `children` go below the comments. */
export function ViewerContent({ page, children }: { page: Page; children?: ReactNode }) {
  return (
    <Stack gap="xl">
      <Part title="Conversation">
        <Messages messages={page.conversation} earlier={page.earlier_messages} noun="earlier message" />
      </Part>
      {page.summary && (
        <Part title="Summary">
          {page.summary_is_reply && <Note>The agent wrote no summary, so this is its latest reply.</Note>}
          <Passage passage={page.summary} />
        </Part>
      )}
      {page.files.length > 0 && (
        <Part title="Changed files">
          <Files page={page} />
          {page.more_files > 0 && <Note>Not shown: {counted(page.more_files, "more file")}.</Note>}
        </Part>
      )}
      {page.checks.length > 0 && (
        <Part title="Test results">
          <Group gap={6}>
            {page.checks.map(({ name, passed }) => (
              <Badge key={name} color={passed ? "green" : "red"} leftSection={passed ? <Check /> : <X />}>
                {name}: {passed ? "passed" : "failed"}
              </Badge>
            ))}
          </Group>
        </Part>
      )}
      <Part title="Comments">
        <Messages messages={page.comments} earlier={page.earlier_comments} noun="earlier comment" />
        {children ?? (page.comments.length === 0 && <Note>None yet.</Note>)}
      </Part>
    </Stack>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack component="section" aria-label={title} gap="xs">
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}

function Note({ children }: { children: ReactNode }) {
  return (
    <Text size="xs" c="dimmed">
      {children}
    </Text>
  );
}

function Messages({ messages, earlier, noun }: { messages: Page["conversation"]; earlier: number; noun: string }) {
  return (
    <>
      {earlier > 0 && <Note>Not shown: {counted(earlier, noun)}.</Note>}
      {messages.map(({ kind, author, at, passage, rewound, imported }) =>
        passage ? (
          <article key={kind + at} className={classes.message} data-kind={kind}>
            <Group gap={6} mb={4}>
              <Face name={author ?? "Agent"} />
              <Text fw={500}>{author ?? "Agent"}</Text>
              <Note>
                <Ago time={at} />
              </Note>
              {rewound && <Badge color="gray">Rewound</Badge>}
              {imported && <Badge color="gray">Imported</Badge>}
            </Group>
            <Passage passage={passage} />
          </article>
        ) : (
          <Note key={kind + at}>A prompt from a check, an agent or another task is not shown.</Note>
        ),
      )}
    </>
  );
}

function Passage({ passage: { text, cut, length } }: { passage: Schemas["Passage"] }) {
  return (
    <>
      <Markdown>{text}</Markdown>
      {cut && <Note>Cut here. It has {counted(length, "character")} in all.</Note>}
    </>
  );
}

function Files({ page: { key, files, last_activity_at, state } }: { page: Page }) {
  async function patchOf(file: Schemas["Change"], signal: AbortSignal) {
    const place = files.findIndex(({ repository, path }) => repository === file.repository && path === file.path);
    const inline = files[place]?.diff;
    if (inline) return new Response(inline);
    const params = { path: { key }, query: { file: place } };
    return (await client.GET("/tasks/{key}/viewer-page/diff", { params, signal, parseAs: "stream" })).response;
  }
  // The list inside is virtual, so it cannot give the box its height. A header takes about two lines.
  const lines = files.reduce((sum, { diff }) => sum + (diff?.split("\n").length ?? 100) - 3, 2);
  return (
    <div className={classes.files} style={{ height: `${Math.max(lines, 6) * 1.55}rem` }}>
      <DiffViewer files={files} patchOf={patchOf} name={`viewer ${key} ${state} ${last_activity_at}`} />
    </div>
  );
}
