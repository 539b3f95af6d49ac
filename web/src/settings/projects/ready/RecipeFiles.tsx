import { ActionIcon, Alert, Badge, Button, Group, Text, Tooltip } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { client, type Schemas } from "@/api/client";
import type { Project } from "@/api/directory";
import { Loaded } from "@/ui/Loaded";
import { Panel } from "../../parts/Page";
import parts from "../../parts/parts.module.css";
import { Proposal } from "./Proposal";
import { RecipeFacts } from "./RecipeFacts";
import classes from "./ready.module.css";
import { Source } from "./Source";

type File = Schemas["RecipeFile"];

export function RecipeFiles({ project }: { project: Project }) {
  const query = useQuery({
    queryKey: ["recipe", project.id, project.version],
    queryFn: async () =>
      (await client.GET("/projects/{project_id}/recipe", { params: { path: { project_id: project.id } } })).data?.files,
    // Each reading fetches the repositories.
    meta: { refresh: "never" },
    staleTime: 0,
  });
  const again = (
    <Tooltip label="Fetch and read again">
      <ActionIcon aria-label="Fetch and read again" loading={query.isFetching} onClick={() => query.refetch()}>
        <RefreshCw />
      </ActionIcon>
    </Tooltip>
  );
  return (
    <Panel
      title="stoker.toml"
      hint="Read from each repository's base branch, never from an agent's files."
      action={again}
    >
      <Loaded query={query}>
        {(files) => files.map((file) => <OneFile key={file.repository} project={project} file={file} />)}
      </Loaded>
    </Panel>
  );
}

function OneFile({ project, file }: { project: Project; file: File }) {
  const { repository, branch, commit, text, recipe, problem } = file;
  const propose = () =>
    modals.open({
      title: `A stoker.toml for ${repository}`,
      size: "xl",
      children: <Proposal project={project} file={file} />,
    });
  const [state, color] = problem
    ? [branch || commit ? "Has a mistake" : "Unreachable", "red"]
    : recipe
      ? ["In use", "green"]
      : ["None yet", "gray"];
  const line = Number(problem?.match(/^stoker\.toml, line (\d+)/)?.[1]);
  return (
    <div className={`${parts.card} ${classes.file}`}>
      <Group gap="xs" wrap="nowrap">
        <Text fw={500} truncate>
          {repository}
        </Text>
        <Text c="dimmed" size="xs" visibleFrom="sm" truncate>
          {[branch, commit?.slice(0, 7)].filter(Boolean).join(" at ")}
        </Text>
        <Badge color={color} variant="light" flex="none">
          {state}
        </Badge>
        {(branch || commit) && (
          <Button variant="default" size="xs" ml="auto" flex="none" onClick={propose}>
            {text == null ? "Propose one" : "Propose anew"}
          </Button>
        )}
      </Group>
      {recipe && <RecipeFacts recipe={recipe} project={project} />}
      {problem && (
        <div>
          <Alert color="red" p="xs">
            {problem}
          </Alert>
          {text != null && line > 0 && <Source text={text} faultyLine={line} />}
        </div>
      )}
      {!recipe && !problem && (
        <Text c="dimmed">
          It names the image, set-up, services and checks. Stoker can propose one from the lock files.
        </Text>
      )}
    </div>
  );
}
