import { Button, CopyButton, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Check, Copy, Download } from "lucide-react";
import { client, type Schemas } from "@/api/client";
import { everyItem, type Project } from "@/api/directory";
import { Loaded } from "@/ui/Loaded";
import { Source } from "./Source";

export function Proposal({ project, file }: { project: Project; file: Schemas["RecipeFile"] }) {
  const query = useQuery({
    queryKey: ["recipe-proposals", project.id, file.commit],
    queryFn: () =>
      everyItem((query) =>
        client.GET("/projects/{project_id}/recipe/proposals", { params: { path: { project_id: project.id }, query } }),
      ),
    select: (all) => all.find(({ repository }) => repository === file.repository),
    meta: { refresh: "never" },
  });
  return (
    <Loaded query={query}>
      {({ text, sources }) => (
        <Stack gap="sm">
          <Text c="dimmed">
            {sources.length > 0 && `From ${sources.join(" and ")}. `}
            Look it over, and commit it at the top of the repository{file.branch && `, on ${file.branch}`}.
          </Text>
          <Source text={text} />
          <Group justify="flex-end" gap="xs">
            <Button
              component="a"
              variant="default"
              leftSection={<Download />}
              download="stoker.toml"
              href={`data:application/toml;charset=utf-8,${encodeURIComponent(text)}`}
            >
              Download
            </Button>
            <CopyButton value={text}>
              {({ copied, copy }) => (
                <Button leftSection={copied ? <Check /> : <Copy />} onClick={copy}>
                  {copied ? "Copied" : "Copy"}
                </Button>
              )}
            </CopyButton>
          </Group>
        </Stack>
      )}
    </Loaded>
  );
}
