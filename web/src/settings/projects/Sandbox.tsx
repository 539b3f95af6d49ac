import { Switch, Textarea, TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Fields } from "../parts/Form";
import { Panel } from "../parts/Page";
import { CODE, Variables } from "../parts/Rows";
import { ProjectForm } from "./ProjectForm";

export function Sandbox({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="sandbox">
      {(form) => (
        <>
          <Fields>
            <TextInput
              label="Image"
              description="Any glibc image with sh and git."
              placeholder="The service's default"
              spellCheck={false}
              {...form.text("image", null)}
            />
            <Textarea
              label="Set-up command"
              description="Runs before a task's first turn. If it fails, the task is held."
              autosize
              minRows={2}
              maxRows={14}
              {...CODE}
              {...form.text("setup_command", null)}
            />
            <Switch
              label="Reuse the set-up"
              description="A new task takes the result of an earlier set-up that fits, instead of running it."
              {...form.toggle("settings.reuse_setup")}
            />
          </Fields>
          <Panel title="Variables" hint="Every member of the project can read these. Put keys under Secrets.">
            <Variables form={form} />
          </Panel>
        </>
      )}
    </ProjectForm>
  );
}
