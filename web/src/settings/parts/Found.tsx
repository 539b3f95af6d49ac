import { SearchX } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { useParams } from "react-router";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";

interface Props<Item> {
  among: { data: Item[] | undefined; error: unknown };
  noun: string;
  children: (item: Item) => ReactNode;
}

/** The item that `:id` in the address names. */
export function Found<Item extends { id: string }>({ among, noun, children }: Props<Item>) {
  const { id } = useParams();
  return (
    <Loaded query={among}>
      {(items) => {
        const item = items.find((each) => each.id === id);
        return item ? (
          <Fragment key={id}>{children(item)}</Fragment>
        ) : (
          <Empty icon={SearchX} title={`No such ${noun}`} hint="It was deleted, or is not shared with you." />
        );
      }}
    </Loaded>
  );
}
