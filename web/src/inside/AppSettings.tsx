import { NumberInput, Textarea } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Fields } from "@/settings/parts/Form";
import { Panel } from "@/settings/parts/Page";
import { CODE } from "@/settings/parts/Rows";
import { ProjectForm } from "@/settings/projects/ProjectForm";

export function AppSettings({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="app">
      {(form) => (
        <Panel title="App server" hint="People start it in a task's sandbox, to try the work in their browser.">
          <Fields>
            <Textarea
              label="Command"
              description="Runs where the agent starts, and stays in the foreground."
              placeholder="npm run dev"
              autosize
              maxRows={14}
              {...CODE}
              {...form.text("settings.app_command", null)}
            />
            <NumberInput
              label="Port"
              description="Where it listens. The command gets it as $PORT."
              thousandSeparator={false}
              {...form.number("settings.app_port")}
            />
          </Fields>
        </Panel>
      )}
    </ProjectForm>
  );
}
