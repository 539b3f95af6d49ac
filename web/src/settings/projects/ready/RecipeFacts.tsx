import { Text } from "@mantine/core";
import { Fragment } from "react";
import type { Schemas } from "@/api/client";
import type { Project } from "@/api/directory";
import classes from "./ready.module.css";

interface Fact {
  label: string;
  lines: (string | null | undefined)[];
  note?: string | false | null;
}

const OVERRIDDEN = "Not used: the project has its own, below.";
const shown = (command: string | null | undefined) => command?.replace(/^set -e\n/, "");

function reuse({ reuse_setup, setup_inputs }: Schemas["Recipe"], project: Project) {
  if (!reuse_setup || !project.settings.reuse_setup) return "Runs for every task.";
  const inputs = Object.values(setup_inputs ?? {})[0] ?? ["."];
  if (inputs.includes(".")) return "Its result is reused until any file changes.";
  return inputs.length
    ? `Its result is reused until these change: ${inputs.join(", ")}`
    : "Its result is always reused.";
}

export function RecipeFacts({ recipe, project }: { recipe: Schemas["Recipe"]; project: Project }) {
  const facts: Fact[] = [
    { label: "Image", lines: [recipe.image], note: project.image && OVERRIDDEN },
    { label: "Dockerfile", lines: [recipe.dockerfile?.path], note: project.image && OVERRIDDEN },
    {
      label: "Set-up",
      lines: [shown(recipe.setup)],
      note: project.setup_command ? OVERRIDDEN : reuse(recipe, project),
    },
    { label: "Services", lines: (recipe.services ?? []).map(({ name, image }) => `${name}: ${image}`) },
    { label: "Seed", lines: [shown(recipe.seed)] },
    { label: "Variables", lines: Object.entries(recipe.variables ?? {}).map(([name, value]) => `${name}=${value}`) },
    { label: "Checks", lines: (recipe.checks ?? []).map(({ name, command }) => `${name}: ${shown(command)}`) },
  ].filter(({ lines }) => lines[0]);
  if (facts.length === 0) return <Text c="dimmed">It sets nothing.</Text>;
  return (
    <dl className={classes.facts}>
      {facts.map(({ label, lines, note }) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>
            <code>{lines.join("\n")}</code>
            {note && (
              <Text size="xs" c="dimmed">
                {note}
              </Text>
            )}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
