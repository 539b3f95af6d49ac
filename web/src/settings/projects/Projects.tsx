import { Badge, Button, Text } from "@mantine/core";
import { Folder } from "lucide-react";
import { Link, Navigate, Route, Routes, useParams } from "react-router";
import { useAdministrator, useAgents, useProjects } from "@/api/directory";
import { useLinkTo } from "@/ui/address";
import { Found } from "../parts/Found";
import { AddLink, Page } from "../parts/Page";
import classes from "../parts/parts.module.css";
import { Table } from "../parts/Table";
import { NewProject } from "./NewProject";
import { PROJECT_TABS } from "./tabs";

const LIST = "/settings/projects";

export function Projects() {
  return (
    <Routes>
      <Route index Component={ProjectList} />
      <Route path="new" Component={NewProject} />
      <Route path=":id/*" Component={OneProject} />
    </Routes>
  );
}

function ProjectList() {
  const [projects, agents, administrator] = [useProjects(), useAgents().data ?? [], useAdministrator()];
  const data = projects.data?.toSorted((one, other) => Number(one.archived) - Number(other.archived));
  return (
    <Page
      title="Projects"
      hint="A project holds the repositories, the sandbox and the rules that its tasks share."
      action={administrator && <AddLink to={`${LIST}/new`}>New project</AddLink>}
    >
      <Table
        query={{ data, error: projects.error }}
        rowKey={({ id }) => id}
        link={({ id }) => `${LIST}/${id}/general`}
        name={{
          title: "Project",
          cell: ({ name }) => name,
          below: ({ repositories }) => repositories.map(({ url }) => url).join(", ") || "No repository",
        }}
        columns={[
          {
            title: "Agents",
            wide: true,
            cell: ({ id }) => agents.filter(({ project_ids }) => project_ids.includes(id)).length,
          },
          {
            title: "Starts tasks",
            cell: ({ archived, settings }) =>
              archived ? <Badge variant="default">Archived</Badge> : settings.autopilot ? "By autopilot" : "By hand",
          },
        ]}
        empty={{
          icon: Folder,
          title: "No projects yet",
          hint: administrator ? "Every task belongs to one." : "An administrator can add you to one.",
        }}
      />
    </Page>
  );
}

function OneProject() {
  const [linkTo, administrator, here] = [useLinkTo(), useAdministrator(), useParams()["*"]?.split("/")[0]];
  const tabs = PROJECT_TABS.filter((tab) => administrator || !tab.administrators);
  return (
    <Found among={useProjects()} noun="project">
      {(project) => (
        <Page
          title={project.name}
          back={["Projects", LIST]}
          action={project.archived && <Badge variant="default">Archived</Badge>}
        >
          <nav aria-label="Project" className={classes.tabs}>
            {tabs.map(({ path, label }) => (
              <Button
                key={path}
                component={Link}
                to={linkTo(`${LIST}/${project.id}/${path}`)}
                size="compact-sm"
                color="gray"
                variant={path === here ? "light" : "subtle"}
                aria-current={path === here ? "page" : undefined}
              >
                {label}
              </Button>
            ))}
          </nav>
          {project.demo && <Text c="dimmed">A demo project runs with no isolation, so it cannot be changed.</Text>}
          <Routes>
            {tabs.map(({ path, Component }) => (
              <Route key={path} path={`${path}/*`} element={<Component project={project} />} />
            ))}
            <Route path="*" element={<Navigate to={linkTo(`${LIST}/${project.id}/general`)} replace />} />
          </Routes>
        </Page>
      )}
    </Found>
  );
}
