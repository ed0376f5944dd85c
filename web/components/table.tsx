import type { ComponentChildren } from "preact";

export interface Column<Row> {
  heading: string;
  cell(row: Row): ComponentChildren;
  kind?: "number" | "actions";
}

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  keyOf(row: Row): string | number;
}

/** On a narrow screen each row becomes a block: its first cell, and under that the others with their headings. */
export function Table<Row>({ rows, columns, keyOf }: Props<Row>) {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ heading, kind }) => (
            <th key={heading} scope="col" class={kind}>
              <span class={kind === "actions" ? "unseen" : undefined}>{heading}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ heading, kind, cell }) => (
              <td key={heading} class={kind} data-heading={heading}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
