import { MultiSelect, type MultiSelectProps, Select, type SelectProps } from "@mantine/core";
import { useProjects } from "@/api/directory";

export const byName = (items: { id: string; name: string }[] = []) =>
  items.map(({ id, name }) => ({ value: id, label: name }));

interface Props extends Omit<SelectProps, "data"> {
  data: { value: string; label: string }[];
  /** The label of the choice that sends null. */
  none?: string;
  onChange: (value: string | null) => void;
}

export function Choice({ data, none, value, onChange, ...select }: Props) {
  return (
    <Select
      allowDeselect={false}
      searchable={data.length > 10}
      data={none ? [{ value: "", label: none }, ...data] : data}
      value={value || (none ? "" : null)}
      onChange={(chosen) => onChange(chosen || null)}
      {...select}
    />
  );
}

export function ProjectsChoice({ value = [], ...select }: MultiSelectProps) {
  const projects = useProjects().data?.filter(({ id, demo, archived }) => value.includes(id) || !(demo || archived));
  return (
    <MultiSelect
      searchable
      placeholder={value.length ? undefined : "None"}
      nothingFoundMessage="No such project"
      data={byName(projects)}
      value={value}
      {...select}
    />
  );
}
