import { Autocomplete, TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Panel } from "../parts/Page";
import { Rows } from "../parts/Rows";
import { ProjectForm } from "./ProjectForm";
import { useSecrets } from "./ProjectSecrets";

export function McpServers({ project }: { project: Project }) {
  const secrets = useSecrets(project).data?.map(({ name }) => name);
  return (
    <ProjectForm project={project} part="mcp">
      {(form) => (
        <Panel title="MCP servers" hint="More tools for the project's agents, over streamable HTTP.">
          <Rows form={form} path="mcp_servers" noun="server" none="Only Stoker's own." blank={{ name: "", url: "" }}>
            {(cell, _, edit) => (
              <>
                <TextInput label="Name" placeholder="docs" spellCheck={false} {...cell("name")} />
                <TextInput label="URL" data-long spellCheck={false} {...cell("url")} />
                <Autocomplete
                  label="Token's secret"
                  placeholder="None"
                  data={secrets}
                  {...cell("token_secret")}
                  onChange={(name) => edit({ token_secret: name || null })}
                />
              </>
            )}
          </Rows>
        </Panel>
      )}
    </ProjectForm>
  );
}
