import { NumberInput, Switch } from "@mantine/core";
import type { Schemas } from "@/api/client";
import type { Project } from "@/api/directory";
import { Limits } from "../budgets/Limits";
import { Choice } from "../parts/Choice";
import { Fields } from "../parts/Form";
import { Panel } from "../parts/Page";
import { ProjectForm } from "./ProjectForm";

const LANDINGS: Record<Schemas["LandingMode"], [string, string]> = {
  auto: ["Merge or push", "Merges into a local repository, and pushes the branch stoker/KEY to a remote one."],
  branch: ["Push a branch", "Makes the branch stoker/KEY, and leaves the base branch alone."],
  pull_request: ["Open a pull request", "Pushes the branch stoker/KEY, and opens a pull request on GitHub."],
};

export function Workflow({ project }: { project: Project }) {
  return (
    <ProjectForm project={project} part="workflow">
      {(form) => (
        <>
          <Panel title="Starting">
            <Fields>
              <Switch
                label="Autopilot"
                description="Idle agents start tasks from To do by themselves."
                {...form.toggle("settings.autopilot")}
              />
              <NumberInput
                label="Most tasks under way"
                description="Autopilot starts nothing beyond this."
                placeholder="No limit"
                {...form.number("settings.max_running")}
              />
              <NumberInput
                label="Most tasks in review"
                description="Autopilot waits while this many do."
                placeholder="No limit"
                {...form.number("settings.max_in_review")}
              />
              <Switch
                label="Hold a task whose agent is lost"
                description="Otherwise it is resumed by itself."
                {...form.toggle("settings.hold_when_lost")}
              />
              <Switch
                label="Take over from a silent worker"
                description="On many machines. Its agent is frozen first. Otherwise the task waits for the worker or a person."
                {...form.toggle("settings.takeover")}
              />
            </Fields>
          </Panel>
          <Panel title="Review and landing">
            <Fields>
              <Switch
                label="Review by the lead"
                description="The lead reads each finished task, and approves it or sends it back."
                {...form.toggle("settings.lead_review")}
              />
              <Switch
                label="Land what the lead approves"
                description="Otherwise only a person lands."
                {...form.toggle("settings.land_approved")}
              />
              <Choice
                label="Landing"
                description={LANDINGS[form.values.settings.landing ?? "auto"][1]}
                data={Object.entries(LANDINGS).map(([value, [label]]) => ({ value, label }))}
                {...form.value<string | null>("settings.landing")}
              />
              {form.values.settings.landing === "pull_request" && (
                <NumberInput
                  label="Rounds of feedback"
                  description="How often a pull request's failed checks and reviews go to the agent by themselves. Whoever has write access can then direct it."
                  {...form.number("settings.feedback_rounds")}
                />
              )}
              {form.values.settings.landing === "pull_request" && (
                <Switch
                  label="Push its fixes"
                  description="Land the agent's answer to such feedback, if its checks pass."
                  {...form.toggle("settings.push_fixes")}
                />
              )}
            </Fields>
          </Panel>
          <Panel title="Tasks that agents make" hint="What agents may set going by themselves, below one root task.">
            <Fields>
              <NumberInput label="Levels of children" {...form.number("settings.max_child_depth")} />
              <NumberInput label="Children in all" {...form.number("settings.max_children")} />
              <NumberInput
                label="Follow-ups from agents"
                description="To one task, since a person last started it or wrote to it."
                {...form.number("settings.max_self_wakes")}
              />
              <Limits form={form} under="settings.family_budget." />
            </Fields>
          </Panel>
        </>
      )}
    </ProjectForm>
  );
}
