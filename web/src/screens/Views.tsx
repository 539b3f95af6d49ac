import { Button, Group } from "@mantine/core";
import { Link } from "react-router";
import { useLinkHere, useParameter } from "@/ui/address";

interface Props {
  label: string;
  parameter: string;
  /** Labels by the parameter's value. The empty one is the default. */
  choices: [value: string, label: string][];
}

/** Links that set one parameter of the address. */
export function Views({ label, parameter, choices }: Props) {
  const [[chosen = ""], linkHere] = [useParameter(parameter), useLinkHere()];
  return (
    <Group component="nav" aria-label={label} gap={2}>
      {choices.map(([value, name]) => (
        <Button
          key={value}
          component={Link}
          to={linkHere({ [parameter]: value })}
          size="compact-sm"
          color="gray"
          variant={value === chosen ? "light" : "subtle"}
          aria-current={value === chosen ? "page" : undefined}
        >
          {name}
        </Button>
      ))}
    </Group>
  );
}
