import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { confirm } from "@/ui/confirm";
import { Row } from "./Form";
import { useGoTo } from "./useGoTo";

interface Props {
  noun: string;
  name: string;
  consequence: string;
  send: () => Promise<unknown>;
  /** The list to go back to. */
  list: string;
}

/** A row of `Fields` that deletes what the page shows. */
export function Deletion({ noun, name, consequence, send, list }: Props) {
  const goTo = useGoTo();
  const deletion = useMutation({ mutationFn: send, onSuccess: () => goTo(list) });
  return (
    <Row label={`Delete this ${noun}`} description={consequence}>
      <Button
        variant="default"
        c="var(--mantine-color-red-text)"
        loading={deletion.isPending}
        onClick={() => confirm(`Delete ${name}?`, consequence, `Delete ${noun}`, () => deletion.mutate())}
      >
        Delete
      </Button>
    </Row>
  );
}
