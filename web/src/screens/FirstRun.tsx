import { Anchor, Button, Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import { Check, Columns3, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type Agent, useAgents, useMe, useProjects } from "@/api/directory";
import { ImportButton } from "@/packages/dialogs";
import { NewProjectForm } from "@/settings/projects/NewProject";
import { useMayCreate } from "@/tasks/allowed";
import { openNewTask } from "@/tasks/NewTask";
import { useProjectId } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { Screen } from "@/ui/Screen";
import { AgentStep } from "./firstRun/AgentStep";
import { Demo } from "./firstRun/Demo";
import { Readiness } from "./firstRun/Readiness";
import { TaskStep } from "./firstRun/TaskStep";

/** The board of someone who sees no task. */
export function FirstRun() {
  const [me, agents] = [useMe(), useAgents()];
  return (
    <Screen title="Board" tools={<ImportButton />}>
      <Loaded query={me}>
        {({ administrator }) =>
          administrator ? <Loaded query={agents}>{(all) => <Steps agents={all} />}</Loaded> : <ForMember />
        }
      </Loaded>
    </Screen>
  );
}

/** The step is told from what exists, so it survives a reload and follows what is done from the command line. */
function Steps({ agents }: { agents: Agent[] }) {
  const chosen = useProjectId();
  const projects = useProjects().data?.filter(({ demo, archived }) => !demo && !archived) ?? [];
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  const agent = project && agents.find(({ assignable_in }) => assignable_in.includes(project.id));
  return (
    <Stack maw={680} mx="auto" gap="lg" py={{ sm: "lg" }}>
      <div>
        <Title order={2} size="h1">
          Run your first task
        </Title>
        <Text c="dimmed" mt={2}>
          It takes three steps. You can change all of it later, in Settings.
        </Text>
      </div>
      <Readiness />
      <Stack component="ol" gap="md" m={0} p={0}>
        <Step number={1} title="Make a project" made={project && [project.name, `/settings/projects/${project.id}`]}>
          {!project && <NewProjectForm />}
        </Step>
        <Step number={2} title="Add an agent" made={agent && [agent.name, `/settings/agents/${agent.id}`]}>
          {project && !agent && <AgentStep project={project} />}
        </Step>
        <Step number={3} title="Give it a task">
          {project && agent && <TaskStep project={project} agent={agent} />}
        </Step>
      </Stack>
      <Demo />
    </Stack>
  );
}

interface StepProps {
  number: number;
  title: string;
  /** The name and the page of what the step made. */
  made?: [string, string];
  children: ReactNode;
}

function Step({ number, title, made, children }: StepProps) {
  return (
    <Stack component="li" gap="xs" aria-current={children ? "step" : undefined}>
      <Group gap="xs" wrap="nowrap">
        <ThemeIcon size={22} radius="xl" fz="xs" fw={600} variant={children || made ? "light" : "default"}>
          {made ? <Check role="img" aria-label="Done" /> : number}
        </ThemeIcon>
        <Title order={3} c={children ? undefined : "dimmed"} flex="none">
          {title}
        </Title>
        {made && (
          <Anchor component={Link} to={made[1]} size="sm" ml="auto" truncate>
            {made[0]}
          </Anchor>
        )}
      </Group>
      {children}
    </Stack>
  );
}

function ForMember() {
  const projects = useProjects().data?.filter(({ archived }) => !archived) ?? [];
  const mayCreate = useMayCreate();
  if (projects.length === 0) {
    return <Empty icon={Columns3} title="You are in no project yet" hint="Ask an administrator to add you to one." />;
  }
  if (!mayCreate) {
    return <Empty icon={Columns3} title="No tasks yet" hint="Tasks appear here when someone shares them with you." />;
  }
  return (
    <Empty icon={Columns3} title="No tasks yet" hint="Yours appear here, with those that others share.">
      <Button leftSection={<Plus />} onClick={openNewTask}>
        New task
      </Button>
    </Empty>
  );
}
