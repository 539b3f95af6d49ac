import { TextInput } from "@mantine/core";
import type { Project } from "@/api/directory";
import { Panel } from "../parts/Page";
import { Rows, SECRET } from "../parts/Rows";
import { ProjectForm } from "./ProjectForm";

export function Repositories({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="repositories">
      {(form) => (
        <Panel
          title="Repositories"
          hint="Each new task starts from a fresh clone of each. A token is for an https URL, and never reaches a sandbox."
        >
          <Rows
            form={form}
            path="repositories"
            noun="repository"
            none="Tasks start in an empty folder."
            blank={{ url: "" }}
          >
            {(cell, { url }) => (
              <>
                <TextInput label="URL or path" data-long spellCheck={false} {...cell("url")} />
                <TextInput label="Branch" placeholder="Its default" spellCheck={false} {...cell("branch", null)} />
                <TextInput
                  label="Token"
                  placeholder={project.repositories.some((each) => each.url === url) ? "Unchanged" : "None"}
                  {...SECRET}
                  {...cell("token", null)}
                />
              </>
            )}
          </Rows>
        </Panel>
      )}
    </ProjectForm>
  );
}
