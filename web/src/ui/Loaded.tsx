import { Alert, Center, Loader } from "@mantine/core";
import type { ReactNode } from "react";
import { ApiError } from "@/api/client";
import { WithCode } from "./WithCode";

interface Props<Data> {
  query: { data: Data | undefined; error: unknown };
  children: (data: Data) => ReactNode;
}

/** What was read stays on screen while the service is down, and goes when the service refuses it. */
export function Loaded<Data>({ query: { data, error }, children }: Props<Data>) {
  if (error instanceof ApiError && error.status >= 400 && (error.status < 500 || data === undefined)) {
    return <Refusal error={error} m="md" />;
  }
  return data === undefined ? <Waiting /> : children(data);
}

export function Waiting() {
  return (
    <Center p="xl">
      <Loader size="sm" color="gray" role="status" aria-label="Loading" />
    </Center>
  );
}

/** Why a request was refused, if it was. */
export function Refusal({ error, m }: { error: unknown; m?: string }) {
  return (
    error instanceof Error && (
      <Alert color="red" p="xs" m={m}>
        <WithCode text={error.message} />
      </Alert>
    )
  );
}
