// The document that src/base/report.c writes. A null number is a gap.

export type Numbers = (number | null)[];

export interface Axis {
  label: string;
  scale: 'linear' | 'fromZero' | 'logarithmic' | 'time';
}

export interface Series {
  name: string;
  style: 'line' | 'dashed' | 'steps' | 'points' | 'bars' | 'band';
  x: Numbers | null;
  y: Numbers | null;
  high: Numbers | null;
}

export interface Panel {
  title: string;
  caption: string;
  wide: boolean;
}

export interface ChartBlock extends Panel {
  kind: 'chart';
  x: Axis;
  y: Axis;
  categories: string[];
  stacked: boolean;
  series: Series[];
}

export interface Heat {
  unit: string;
  columns: number;
  rows: number;
  values: Numbers;
  low: number;
  high: number;
  logarithmic: boolean;
}

export interface Marks {
  name: string;
  shape: 'specks' | 'dots' | 'path' | 'segments' | 'boxes' | 'label';
  xy: Numbers;
}

export interface MapBlock extends Panel {
  kind: 'map';
  width: number;
  height: number;
  heat: Heat | null;
  marks: Marks[];
  frames: { label: string; marks: Marks[] }[];
  framesPerSecond: number;
}

export interface FigureBlock {
  kind: 'figure';
  title: string;
  value: number | null;
  unit: string;
}

export interface TableBlock {
  kind: 'table';
  title: string;
  rows: Record<string, unknown>[];
}

export type Block =
  | { kind: 'heading' | 'text' | 'part'; title: string }
  | FigureBlock
  | TableBlock
  | ChartBlock
  | MapBlock;

export interface Report {
  title: string;
  subtitle: string;
  /** Unix seconds. */
  validUntil?: number;
  blocks: Block[];
}
