import { Button } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { useEffect } from "react";

interface Props {
  query: { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage: () => unknown };
}

/** Put at the end of a list, it reads the next page as it comes into view. */
export function More({ query: { hasNextPage, isFetching, isError, fetchNextPage } }: Props) {
  const { ref, entry } = useIntersection();
  const wanted = hasNextPage && !isFetching && !isError && entry?.isIntersecting;
  useEffect(() => {
    if (wanted) fetchNextPage();
  }, [wanted, fetchNextPage]);
  return (
    hasNextPage && (
      <Button ref={ref} variant="subtle" color="gray" fullWidth flex="none" onClick={() => fetchNextPage()}>
        Show more
      </Button>
    )
  );
}
