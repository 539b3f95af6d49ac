import { Button, PasswordInput, TextInput } from "@mantine/core";
import { api, client, type Schemas } from "@/api/client";
import { useMe } from "@/api/directory";
import { Loaded } from "@/ui/Loaded";
import { showDone } from "@/ui/toasts";
import { Fields, Form, Row } from "../parts/Form";
import { Page, Panel } from "../parts/Page";
import { useForm } from "../parts/useForm";
import { PersonalSecrets } from "./PersonalSecrets";
import { Tokens } from "./Tokens";

type Me = { me: Schemas["UserView"] };

export function Profile() {
  return (
    <Page title="Profile">
      <Loaded query={useMe()}>
        {(me) => (
          <>
            <Identity me={me} />
            <Password me={me} />
            <Tokens />
            <PersonalSecrets />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Identity({ me }: Me) {
  const signOut = api.useMutation("delete", "/sessions", { onSuccess: () => showDone("Signed out everywhere else.") });
  const form = useForm({
    id: "me",
    saved: me,
    send: ({ changes, header }) =>
      me.administrator
        ? client.PATCH("/users/{user_id}", { params: { path: { user_id: me.id }, header }, body: changes })
        : client.PATCH("/me", { params: { header }, body: changes }),
  });
  return (
    <Form form={form}>
      <Fields>
        <TextInput label="Name" description="Shown on your tasks and comments." {...form.text("name")} />
        <TextInput
          label="Email"
          description={me.administrator ? "What you sign in with." : "An administrator can change it."}
          inputMode="email"
          readOnly={!me.administrator}
          {...form.text("email")}
        />
        <Row label="Other browsers" description="A browser stays signed in for 30 days.">
          <Button variant="default" loading={signOut.isPending} onClick={() => signOut.mutate({})}>
            Sign them out
          </Button>
        </Row>
      </Fields>
    </Form>
  );
}

function Password({ me }: Me) {
  const methods = api.useQuery("get", "/sign-in-methods").data;
  const form = useForm({
    id: "password",
    saved: { current_password: null, password: "" },
    secret: ["current_password", "password"],
    send: ({ values }) => client.PUT("/me/password", { body: values }),
  });
  if (!methods?.password || (me.single_sign_on && !me.has_password)) return null;
  return (
    <Panel
      title="Password"
      hint={me.email ? "Changing it signs your other browsers out." : "Give yourself an email address first."}
    >
      <Form form={form}>
        <Fields>
          {me.has_password && (
            <PasswordInput
              label="Present password"
              autoComplete="current-password"
              {...form.text("current_password", null)}
            />
          )}
          <PasswordInput
            label="New password"
            description={`At least ${methods.min_password_length} characters.`}
            autoComplete="new-password"
            disabled={!me.email}
            {...form.text("password")}
          />
        </Fields>
      </Form>
    </Panel>
  );
}
