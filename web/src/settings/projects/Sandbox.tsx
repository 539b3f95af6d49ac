import { Switch, Textarea, TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { AppSettings } from "@/inside/AppSettings";
import { Fields } from "../parts/Form";
import { Panel } from "../parts/Page";
import { CODE, Variables } from "../parts/Rows";
import { ProjectForm } from "./ProjectForm";
import { KeptSetups } from "./ready/KeptSetups";
import { RecipeFiles } from "./ready/RecipeFiles";

export function Sandbox({ project }: { project: Project }) {
  return (
    <>
      {project.repositories.length > 0 && <RecipeFiles project={project} />}
      <OwnSettings project={project} />
      <AppSettings project={project} />
    </>
  );
}

function OwnSettings({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="sandbox">
      {(form) => (
        <>
          <Panel title="The project's own" hint="What is set here goes over stoker.toml.">
            <Fields>
              <TextInput
                label="Image"
                description="Any glibc image with sh and git."
                placeholder="From stoker.toml, or the default"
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
                label="Reuse set-up"
                description="Each task gets its own copy of an earlier result with the same inputs."
                {...form.toggle("settings.reuse_setup")}
              />
              <KeptSetups project={project} />
            </Fields>
          </Panel>
          <Panel title="Variables" hint="Every member of the project can read these. Put keys under Secrets.">
            <Variables form={form} />
          </Panel>
        </>
      )}
    </ProjectForm>
  );
}
