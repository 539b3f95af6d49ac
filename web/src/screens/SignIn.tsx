import { Code } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { useEffect } from "react";
import { api } from "@/api/client";
import { Empty } from "@/ui/Empty";
import { Refusal, Waiting } from "@/ui/Loaded";

/** The link's code is in the fragment, which reaches no log. */
export function SignIn() {
  const code = location.hash.slice(1);
  const { mutate, error } = api.useMutation("post", "/sessions", {
    meta: { quiet: true },
    onSuccess: () => location.replace("/"),
  });
  useEffect(() => {
    if (code) mutate({ body: { code } });
  }, [code, mutate]);

  return (
    <main>
      {code && !error ? (
        <Waiting />
      ) : (
        <Empty icon={KeyRound} title="Sign in to Stoker" hint="This command gives you a link that signs you in:">
          <Code>stoker board</Code>
          <Refusal error={error} />
        </Empty>
      )}
    </main>
  );
}
