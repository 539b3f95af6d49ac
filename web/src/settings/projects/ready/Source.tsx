import classes from "./ready.module.css";

const AROUND = 3;

/** The whole text, or the lines around a faulty one. */
export function Source({ text, faultyLine }: { text: string; faultyLine?: number }) {
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((content, index) => ({ content, number: index + 1 }))
    .filter(({ number }) => !faultyLine || Math.abs(number - faultyLine) <= AROUND);
  return (
    <div className={classes.source}>
      {lines.map(({ content, number }) => (
        <code
          key={number}
          data-number={number}
          data-faulty={number === faultyLine || undefined}
          data-comment={content.startsWith("#") || undefined}
        >
          <span>{content}</span>
        </code>
      ))}
    </div>
  );
}
