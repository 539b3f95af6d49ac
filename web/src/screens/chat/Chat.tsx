import { Box, Button, Group, Stack, Text } from "@mantine/core";
import { Folder, MessagesSquare } from "lucide-react";
import { useRef } from "react";
import { Link } from "react-router";
import { api, client } from "@/api/client";
import type { Project } from "@/api/directory";
import { useAttachments } from "@/ui/Attachments";
import { useLinkHere } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Face } from "@/ui/Face";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { Screen } from "@/ui/Screen";
import { Composer } from "../Composer";
import classes from "../parts.module.css";
import { useShownProjects } from "../projects";
import { usePages } from "../usePages";
import { NoLead, Thinking } from "./Lead";
import { Messages } from "./Messages";

const COLUMN = { w: "100%", maw: 820, mx: "auto", px: "md" };

export function Chat() {
  const { projects, query } = useShownProjects();
  const [only] = projects;
  if (only && projects.length === 1) return <ProjectChat key={only.id} project={only} />;
  return (
    <Screen title="Chat">
      <Loaded query={query}>{() => <Choice projects={projects} />}</Loaded>
    </Screen>
  );
}

function Choice({ projects }: { projects: Project[] }) {
  const linkHere = useLinkHere();
  if (projects.length === 0) {
    const hint = "A chat belongs to a project. Make one in Settings, or ask an administrator to add you to one.";
    return <Empty icon={MessagesSquare} title="No project to chat in" hint={hint} />;
  }
  return (
    <Empty icon={MessagesSquare} title="Choose a project" hint="Each project has its own chat with its lead.">
      <Stack gap={6} w={260}>
        {projects.map(({ id, name }) => (
          <Button
            key={id}
            component={Link}
            to={linkHere({ project: id })}
            variant="default"
            justify="flex-start"
            leftSection={<Folder />}
          >
            {name}
          </Button>
        ))}
      </Stack>
    </Empty>
  );
}

function ProjectChat({ project }: { project: Project }) {
  const path = { project_id: project.id };
  const member = project.allowed.includes("tasks:view");
  const lead = api.useQuery("get", "/projects/{project_id}/lead", { params: { path } }, { enabled: member }).data;
  const { items, query } = usePages(["chat", project.id, null], (cursor, signal) =>
    client.GET("/projects/{project_id}/chat/latest", { params: { path, query: { cursor, limit: 50 } }, signal }),
  );
  const attachments = useAttachments(`chat:${project.id}`);
  const scroller = useRef<HTMLDivElement>(null);
  const mayWrite = project.allowed.includes("tasks:create") && !project.archived;

  async function send(text: string) {
    await client.POST("/projects/{project_id}/chat", {
      params: { path },
      body: { text, attachment_ids: attachments.ids },
    });
    scroller.current?.scrollTo({ top: 0 });
  }

  const tools = (
    <>
      <Text c="dimmed">{project.name}</Text>
      {lead?.name && (
        <Group gap={6} ml="auto">
          <Face name={lead.name} />
          <Text c="dimmed">Led by {lead.name}</Text>
        </Group>
      )}
    </>
  );
  return (
    <Screen title="Chat" tools={tools} layout="full">
      <Stack gap={0} flex={1} mih={0} {...(mayWrite && attachments.dropZone)}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <div ref={scroller} className={classes.fromTheEnd} role="log" aria-label="Messages" tabIndex={0}>
          <Box {...COLUMN} py="sm" my={items.length ? undefined : "auto"}>
            <More query={query} />
            <Loaded query={query}>
              {() =>
                items.length ? (
                  <Messages messages={[...items].reverse()} />
                ) : (
                  <Empty
                    icon={MessagesSquare}
                    title="Describe the work"
                    hint="The lead splits it into tasks and assigns them. Files that you drop here go to those tasks."
                  />
                )
              }
            </Loaded>
            {lead?.planning.map((key) => (
              <Thinking key={key} taskKey={key} name={lead.name ?? "The lead"} />
            ))}
          </Box>
        </div>
        <Stack {...COLUMN} gap="xs" pb="md">
          {mayWrite && lead?.agent_id === null && <NoLead project={project} />}
          {mayWrite ? (
            <Composer
              draft={`chat:${project.id}`}
              label="Message"
              placeholder={`Describe the work for ${lead?.name ?? "the lead"} to split into tasks`}
              ways={[{ label: "Send", send }]}
              attachments={attachments}
            />
          ) : (
            <Text c="dimmed" ta="center">
              {project.archived ? "The project is archived." : "Only those who may create tasks here can write."}
            </Text>
          )}
        </Stack>
      </Stack>
    </Screen>
  );
}
