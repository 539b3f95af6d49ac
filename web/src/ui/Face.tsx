import { Avatar } from "@mantine/core";

const COLORS = ["indigo", "teal", "grape", "orange", "blue", "violet", "green"];

/** An agent's or a person's initials. */
export function Face({ name, size = 20 }: { name: string; size?: number }) {
  return (
    <Avatar
      name={name}
      color="initials"
      allowedInitialsColors={COLORS}
      size={size}
      role="img"
      aria-label={name}
      title={name}
    />
  );
}
