import { NumberInput, Textarea, TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Fields } from "../parts/Form";
import { Panel } from "../parts/Page";
import { CODE, Rows } from "../parts/Rows";
import { ProjectForm } from "./ProjectForm";

export function Checks({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="checks">
      {(form) => (
        <>
          <Panel
            title="Checks"
            hint="Commands that run in the sandbox after each turn that completes, beside those in stoker.toml."
          >
            <Rows form={form} path="checks" noun="check" none="No checks." blank={{ name: "", command: "" }}>
              {(cell) => (
                <>
                  <TextInput label="Name" placeholder="tests" {...cell("name")} />
                  <Textarea label="Command" placeholder="npm test" data-long autosize {...CODE} {...cell("command")} />
                </>
              )}
            </Rows>
          </Panel>
          <Fields>
            <NumberInput
              label="Retries"
              description="How often in a row failed checks go back to the agent."
              {...form.number("settings.check_retries")}
            />
          </Fields>
        </>
      )}
    </ProjectForm>
  );
}
