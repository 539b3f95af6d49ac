import { Button, Center, Divider, Stack, Text, Title } from "@mantine/core";
import type { FormEvent, ReactNode } from "react";
import type { Schemas } from "@/api/client";
import logo from "@/shell/logo.svg";

/** The frame of the pages that come before signing in. */
export function Entrance({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) {
  return (
    <Center component="main" mih="100dvh" p="md" pb="12dvh" bg="var(--sunken)">
      <title>{title}</title>
      <Stack w={340} maw="100%" gap="lg">
        <Stack align="center" gap={6} ta="center">
          <img src={logo} alt="" width={40} height={40} />
          <Title order={1} mt="xs">
            {title}
          </Title>
          {hint && <Text c="dimmed">{hint}</Text>}
        </Stack>
        {children}
      </Stack>
    </Center>
  );
}

interface Props {
  methods: Schemas["SignInMethods"];
  /** The page on which single sign-on ends. */
  next: string;
  submit: string;
  pending: boolean;
  onSubmit: (field: (name: string) => string) => void;
  /** The inputs of the password form. */
  children: ReactNode;
}

/** Single sign-on and the password form, as far as each is on. */
export function WaysIn({ methods: { single_sign_on, password }, next, submit, pending, onSubmit, children }: Props) {
  function send(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    onSubmit((name) => String(fields.get(name)));
  }
  return (
    <>
      {single_sign_on && (
        <Button component="a" size="sm" href={`${single_sign_on.url}?${new URLSearchParams({ next })}`}>
          Continue with {single_sign_on.name}
        </Button>
      )}
      {single_sign_on && password && <Divider label="or" />}
      {password && (
        <form method="post" onSubmit={send}>
          <Stack gap="sm">
            {children}
            <Button type="submit" size="sm" mt={4} variant={single_sign_on ? "default" : "filled"} loading={pending}>
              {submit}
            </Button>
          </Stack>
        </form>
      )}
    </>
  );
}
