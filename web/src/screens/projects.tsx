import { useProjects } from "@/api/directory";
import { useProjectId } from "@/ui/address";

/** The projects that the sidebar's choice stands for. */
export function useShownProjects() {
  const chosen = useProjectId();
  const query = useProjects();
  const projects = query.data?.filter(({ id, archived }) => (chosen ? id === chosen : !archived)) ?? [];
  return { projects, query };
}

/** Says whose an item is, where a list holds those of several projects. */
export function ProjectName({ id }: { id: string | null }) {
  const [chosen, projects] = [useProjectId(), useProjects().data ?? []];
  const name = !chosen && projects.length > 1 && projects.find((project) => project.id === id)?.name;
  return name && <span>{name}</span>;
}
