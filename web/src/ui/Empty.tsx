import { Stack, Text, ThemeIcon } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  /** What would fill it. */
  hint?: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, children }: Props) {
  return (
    <Stack align="center" gap={6} py={64} px="md" maw={420} mx="auto" ta="center">
      <ThemeIcon variant="default" size={40} radius="lg" c="dimmed" mb={6}>
        <Icon />
      </ThemeIcon>
      <Text fw={600} size="md">
        {title}
      </Text>
      {hint && (
        <Text c="dimmed" mb={6}>
          {hint}
        </Text>
      )}
      {children}
    </Stack>
  );
}
