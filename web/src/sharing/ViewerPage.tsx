import { Alert, Button, CloseButton, Group, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CloudOff, Eye, Lock } from "lucide-react";
import { useState } from "react";
import { ApiError, answer, api, client, ofTask } from "@/api/client";
import { MentionInput } from "@/comments/MentionInput";
import { PinMenu } from "@/tasks/PinMenu";
import { Ago } from "@/ui/Ago";
import { Empty } from "@/ui/Empty";
import { nearTime, spoken } from "@/ui/format";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal, Waiting } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { ViewOnlyBadge } from "./SharingBadge";
import classes from "./sharing.module.css";
import { type Page, ViewerContent } from "./ViewerContent";

// The page runs git and the redactor, so it does not follow the pulse.
const READ_EVERY_MS = 15_000;
const WITHHELD = "Tool calls, logs, files and attachments are withheld.";

/** Null once access has ended, so that nothing of the task stays in memory. */
const unlessRefused = <Body,>(call: Promise<{ data?: Body }>) =>
  answer(call).catch((error: unknown) => {
    if (error instanceof ApiError && [403, 404].includes(error.status)) return null;
    throw error;
  });

interface Props {
  taskKey: string;
  /** The whole task was on screen until now. */
  wasOpen: boolean;
  onClose?: () => void;
}

export function ViewerPage({ taskKey, wasOpen, onClose }: Props) {
  // This one is cheap and does follow the pulse, so the end of access shows at once.
  const { data: mark } = useQuery({
    queryKey: ["viewer's mark", taskKey],
    queryFn: () => unlessRefused(client.GET("/tasks/{key}/mark", ofTask(taskKey))),
  });
  const query = useQuery({
    queryKey: ["viewer's page", taskKey, mark === null],
    queryFn: () => unlessRefused(client.GET("/tasks/{key}/viewer-page", ofTask(taskKey))),
    meta: { refresh: "never" },
    refetchInterval: READ_EVERY_MS,
    gcTime: 0,
  });
  const page = mark === null ? null : query.data;
  const [wasShown, setWasShown] = useState(wasOpen);
  if (page && !wasShown) setWasShown(true);

  if (!page) {
    const title = wasShown ? "This task is no longer shared with you" : "This task is not shared with you";
    return (
      <div className={classes.page}>
        {onClose && <CloseButton aria-label="Close" m="sm" ml="auto" onClick={onClose} />}
        {page === null && <Empty icon={Lock} title={title} hint="Its owner can share it." />}
        {page === undefined && !query.error && <Waiting />}
        {page === undefined && query.error && (
          <Empty icon={CloudOff} title="The shared view is temporarily unavailable">
            <Button variant="default" onClick={() => query.refetch()}>
              Try again
            </Button>
          </Empty>
        )}
      </div>
    );
  }
  return (
    <div className={classes.page}>
      <title>{`${page.key} ${page.title} · Stoker`}</title>
      <Heading page={page} onClose={onClose} />
      <Group className={classes.banner} gap="xs" wrap="nowrap">
        <Eye />
        <Text flex={1}>
          {page.sharing === "shared"
            ? "This task is shared, and your role lets you view it only."
            : "This task is shared view only."}{" "}
          {WITHHELD} {mark?.snoozed_until && <b>{snoozed(mark.snoozed_until, mark.until_done)}</b>}
        </Text>
        <PinMenu task={{ key: page.key, mark: mark ?? null }} />
      </Group>
      <div className={classes.scroll}>
        <Stack maw={900} mx="auto" p="md" gap="md">
          {query.error && (
            <Alert color="yellow" p="xs">
              The shared view could not be read again just now, so this may be out of date.
            </Alert>
          )}
          <ViewerContent page={page}>
            <CommentBox taskKey={page.key} onPosted={query.refetch} />
          </ViewerContent>
        </Stack>
      </div>
    </div>
  );
}

const snoozed = (until: string, untilDone: boolean) =>
  `Your pin is snoozed until ${untilDone ? "it is done" : nearTime(until)}.`;

function Heading({ page, onClose }: { page: Page; onClose?: () => void }) {
  return (
    <Group px="md" py="sm" wrap="nowrap" align="flex-start">
      <Stack gap={4} flex={1} miw={0}>
        <Group gap="xs" c="dimmed">
          <span>{page.key}</span>
          <span>{page.column === "done" ? "Done" : spoken(page.state)}</span>
          <ViewOnlyBadge />
        </Group>
        <Title order={2} style={{ overflowWrap: "anywhere" }}>
          {page.title}
        </Title>
        <Text size="xs" c="dimmed">
          {page.owner} made it <Ago time={page.created_at} />
          {page.last_activity_at && (
            <>
              {" · last active "}
              <Ago time={page.last_activity_at} />
            </>
          )}
        </Text>
      </Stack>
      {onClose && <CloseButton aria-label="Close" onClick={onClose} />}
    </Group>
  );
}

function CommentBox({ taskKey, onPosted }: { taskKey: string; onPosted: () => unknown }) {
  const [text, setText, forget] = useDraft(`comment:${taskKey}`, "");
  const post = api.useMutation("post", "/tasks/{key}/comments", {
    meta: { quiet: true },
    async onSuccess() {
      await onPosted();
      forget();
    },
  });
  return (
    <form
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim() && !post.isPending) post.mutate({ ...ofTask(taskKey), body: { text } });
      }}
    >
      <Stack gap="xs">
        <MentionInput
          taskKey={taskKey}
          aria-label="Comment"
          placeholder="Comment for people, and @mention them. The agent never reads it."
          readOnly={post.isPending}
          value={text}
          onChange={setText}
        />
        <Refusal error={post.error} />
        <Button type="submit" ml="auto" disabled={!text.trim()} loading={post.isPending}>
          Post comment
        </Button>
      </Stack>
    </form>
  );
}
