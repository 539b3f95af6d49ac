import { Button, PasswordInput, TextInput } from "@mantine/core";
import { useEffect } from "react";
import { Link, useLocation } from "react-router";
import { type ApiError, api } from "@/api/client";
import { SIGN_IN } from "@/api/queries";
import { spoken } from "@/ui/format";
import { Loaded, Refusal, Waiting } from "@/ui/Loaded";
import { Entrance, WaysIn } from "./Entrance";

/** Where an invitation leads, and a link that resets a password. */
export function Invitation() {
  const code = useLocation().hash.slice(1) || "missing";
  const methods = api.useQuery("get", "/sign-in-methods");
  const {
    mutate: lookUp,
    data: user,
    error,
  } = api.useMutation("post", "/invitations/look-up", { meta: { quiet: true } });
  const accept = api.useMutation("post", "/invitations/accept", {
    meta: { quiet: true },
    onSuccess: () => location.replace("/"),
  });
  useEffect(() => lookUp({ body: { code } }), [code, lookUp]);

  if (!user) {
    return (
      <Entrance title="Join Stoker">
        {error ? <Refusal error={error} /> : <Waiting />}
        {error && (
          <Button component={Link} to={SIGN_IN} size="sm" variant="default">
            Go to the sign-in page
          </Button>
        )}
      </Entrance>
    );
  }
  const invited = user.state === "invited";
  const fault = (accept.error as Partial<ApiError> | null)?.faults?.[0]?.message;
  return (
    <Entrance
      title={invited ? "Join Stoker" : "Choose a new password"}
      hint={invited ? `You are invited as ${user.name}.` : "It signs you out of your other browsers."}
    >
      {!fault && <Refusal error={accept.error} />}
      <Loaded query={methods}>
        {(found) => (
          <WaysIn
            methods={found}
            next="/"
            submit={invited ? "Join" : "Set password"}
            pending={accept.isPending || accept.isSuccess}
            onSubmit={(field) => accept.mutate({ body: { code, password: field("password") } })}
          >
            <TextInput name="email" label="Email" autoComplete="username" value={user.email ?? ""} readOnly />
            <PasswordInput
              name="password"
              label="Password"
              description={`At least ${found.min_password_length} characters.`}
              autoComplete="new-password"
              error={fault && spoken(fault)}
              required
              withAsterisk={false}
              autoFocus
            />
          </WaysIn>
        )}
      </Loaded>
    </Entrance>
  );
}
