import { Anchor, Box, Button, Group, Stack, Text, Title } from "@mantine/core";
import { ChevronLeft, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useLinkTo } from "@/ui/address";

interface Props {
  title: string;
  hint?: ReactNode;
  /** Beside the title. */
  action?: ReactNode;
  children: ReactNode;
}

function Heading({ title, hint, action, order }: Omit<Props, "children"> & { order: 2 | 3 }) {
  return (
    <Group justify="space-between" align="flex-end" gap="xs">
      <Box miw={0} flex="1 1 16rem">
        <Title order={order} size={order === 2 ? "h1" : "h3"}>
          {title}
        </Title>
        {hint && (
          <Text c="dimmed" mt={2}>
            {hint}
          </Text>
        )}
      </Box>
      {action && (
        <Group gap="xs" flex="none">
          {action}
        </Group>
      )}
    </Group>
  );
}

/** The frame of a section, or of one of its items, with `back` as the label and path of the list. */
export function Page({ back, children, ...heading }: Props & { back?: [string, string] }) {
  const linkTo = useLinkTo();
  return (
    <Stack maw={860} mx="auto" gap="lg" px={{ base: "sm", sm: "xl" }} py={{ base: "md", sm: "xl" }}>
      <div>
        {back && (
          <Anchor component={Link} to={linkTo(back[1])} c="dimmed" size="sm" display="inline-block" ml={-4} mb={4}>
            <Group component="span" gap={2}>
              <ChevronLeft />
              {back[0]}
            </Group>
          </Anchor>
        )}
        <Heading order={2} {...heading} />
      </div>
      {children}
    </Stack>
  );
}

/** A titled part of a page. */
export function Panel({ children, ...heading }: Props) {
  return (
    <Stack component="section" aria-label={heading.title} gap="xs">
      <Heading order={3} {...heading} />
      {children}
    </Stack>
  );
}

export function AddLink({ to, children }: { to: string; children: string }) {
  return (
    <Button component={Link} to={useLinkTo()(to)} leftSection={<Plus />}>
      {children}
    </Button>
  );
}
