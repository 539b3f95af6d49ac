import { Autocomplete, Text, Textarea, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type ApiError, api } from "@/api/client";
import { useAssignees, useProjects } from "@/api/directory";
import { PRIORITIES } from "@/tasks/columns";
import { fullTime, spoken, timeZone } from "@/ui/format";
import { byName, Choice } from "../parts/Choice";
import { Fields, Row } from "../parts/Form";
import { Panel } from "../parts/Page";
import { CODE, Variables } from "../parts/Rows";
import { type Binder, sentence } from "../parts/useForm";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const EFFORTS = ["low", "medium", "high", "xhigh", "max"].map((value) => ({ value, label: spoken(value) }));

/** `children` are the first rows. */
export function RecurringFields({ form, children }: { form: Binder; children?: ReactNode }) {
  const project = useProjects().data?.find(({ id }) => id === form.get("project_id"));
  const agents = useAssignees(project?.id);
  const branches = form.get<Record<string, string>>("base_branches");
  const setBranch = (name: string, branch: string) => {
    const { [name]: _, ...others } = branches;
    form.set("base_branches", branch ? { ...others, [name]: branch } : others);
  };
  return (
    <>
      <Fields>
        {children}
        <TextInput label="Title" required {...form.text("title")} />
        <Textarea label="Description" autosize minRows={3} maxRows={14} {...form.text("description")} />
      </Fields>
      <Schedule form={form} />
      <Panel title="Each task">
        <Fields>
          <Choice label="Assignee" none="Automatic" data={byName(agents)} {...form.value<string | null>("agent_id")} />
          <Choice label="Priority" data={PRIORITIES} {...form.value<string | null>("priority")} />
          <TextInput label="Model" placeholder="The agent's" spellCheck={false} {...form.text("model", null)} />
          <Choice label="Effort" none="The model's default" data={EFFORTS} {...form.value<string | null>("effort")} />
          {project?.repositories.map(({ name, branch }) => (
            <TextInput
              key={name}
              label={`Branch of ${name}`}
              placeholder={branch ?? "Its default"}
              spellCheck={false}
              value={new Map(Object.entries(branches)).get(name) ?? ""}
              onChange={(event) => setBranch(name, event.target.value)}
              error={form.error(`base_branches.${name}`)}
            />
          ))}
          <Textarea
            label="Acceptance criteria"
            description="One on each line."
            autosize
            maxRows={10}
            value={form.get<string[]>("acceptance_criteria").join("\n")}
            onChange={({ target }) => form.set("acceptance_criteria", target.value ? target.value.split("\n") : [])}
            error={form.error("acceptance_criteria")}
          />
        </Fields>
      </Panel>
      <Panel title="Variables">
        <Variables form={form} />
      </Panel>
    </>
  );
}

export const withoutBlankCriteria = <Body extends { acceptance_criteria?: string[] }>(body: Body): Body => ({
  ...body,
  acceptance_criteria: body.acceptance_criteria?.filter((line) => line.trim()),
});

function Schedule({ form }: { form: Binder }) {
  const [cron] = useDebouncedValue(form.get<string>("cron"), 200);
  const [time_zone] = useDebouncedValue(form.get<string>("time_zone"), 200);
  const preview = api.useQuery(
    "get",
    "/recurring-tasks/schedule",
    { params: { query: { cron, time_zone } } },
    { placeholderData: keepPreviousData },
  );
  const faultAt = (name: string) => {
    const fault = (preview.error as ApiError | null)?.faults.find(({ field }) => field === name);
    return form.error(name) ?? (fault && sentence(fault.message));
  };
  return (
    <Panel title="Schedule">
      <Fields>
        <TextInput
          label="Cron expression"
          description="Minute, hour, day of month, month and day of week, or a word such as @daily."
          {...CODE}
          {...form.text("cron")}
          error={faultAt("cron")}
        />
        <Autocomplete
          label="Time zone"
          data={ZONES}
          limit={30}
          {...form.value<string>("time_zone")}
          error={faultAt("time_zone")}
        />
        {preview.data && (
          <Row
            label={preview.data.in_words}
            description={
              form.get("paused") ? "Its next times, if it were not paused" : `Next, in your time (${timeZone})`
            }
          >
            <div>
              {preview.data.next_times.map((time) => (
                <Text key={time} size="xs" ta="right" style={{ fontVariantNumeric: "tabular-nums" }}>
                  {fullTime(time)}
                </Text>
              ))}
            </div>
          </Row>
        )}
      </Fields>
    </Panel>
  );
}
