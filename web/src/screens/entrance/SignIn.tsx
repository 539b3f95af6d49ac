import { Alert, Code, PasswordInput, Text, TextInput } from "@mantine/core";
import { useEffect } from "react";
import { useLocation } from "react-router";
import { api, client } from "@/api/client";
import { useParameter } from "@/ui/address";
import { Loaded, Refusal, Waiting } from "@/ui/Loaded";
import { Entrance, WaysIn } from "./Entrance";

const REFUSALS = new Map([
  ["expired", "That sign-in took too long, or began in another browser. Try again."],
  ["declined", "The provider did not sign you in."],
  ["provider", "The provider could not be reached, or its answer was not valid. The service's log has the cause."],
  ["unverified", "The provider has not verified your email address."],
  ["not_invited", "No user here has your email address. Ask an administrator to invite you."],
  ["taken", "Your email address belongs to a user who signs in as someone else. Ask an administrator."],
  ["disabled", "Your user is disabled. Ask an administrator."],
]);

/** Anyone can write a link to this page, so where it leads is kept on the board. */
function onTheBoard(path: string): string {
  const url = URL.canParse(path, location.origin) ? new URL(path, location.origin) : undefined;
  return url?.origin === location.origin ? url.pathname.replace(/^\/+/, "/") + url.search + url.hash : "/";
}

/** A link's code is in the fragment, which reaches no log. */
export function SignIn() {
  const code = useLocation().hash.slice(1);
  const next = onTheBoard(useParameter("next")[0] ?? "/");
  const refusal = REFUSALS.get(useParameter("refusal")[0] ?? "");
  const enter = () => location.replace(next);
  const methods = api.useQuery("get", "/sign-in-methods");
  const { mutate, error, isPending, isSuccess, variables } = api.useMutation("post", "/sessions", {
    meta: { quiet: true },
    // A link that is opened a second time finds the browser signed in already.
    async onError(_, { body }) {
      if (body.code) await client.GET("/me").then(enter, () => {});
    },
    onSuccess: enter,
  });
  useEffect(() => {
    if (code) mutate({ body: { code } });
  }, [code, mutate]);

  if (code && !error && !variables?.body.email) {
    return (
      <Entrance title="Signing you in">
        <Waiting />
      </Entrance>
    );
  }
  return (
    <Entrance title="Sign in to Stoker">
      <Refusal error={error ?? (methods.error?.status === 0 ? methods.error : null)} />
      {refusal && !error && (
        <Alert color="red" p="xs">
          {refusal}
        </Alert>
      )}
      <Loaded query={methods}>
        {(found) => (
          <WaysIn
            methods={found}
            next={next}
            submit="Sign in"
            pending={isPending || isSuccess}
            onSubmit={(field) => mutate({ body: { email: field("email"), password: field("password") } })}
          >
            <TextInput
              name="email"
              label="Email"
              inputMode="email"
              autoComplete="username"
              autoCapitalize="none"
              required
              withAsterisk={false}
              autoFocus
            />
            <PasswordInput
              name="password"
              label="Password"
              autoComplete="current-password"
              required
              withAsterisk={false}
            />
          </WaysIn>
        )}
      </Loaded>
      <Text size="xs" c="dimmed" ta="center">
        In a terminal, <Code>stoker board</Code> gives you a link that signs you in.
        {methods.data?.password && " An administrator can reset a forgotten password."}
      </Text>
    </Entrance>
  );
}
