// Colours and times, alike throughout a report.

// These stay apart for most colour-blind readers.
const palette = [
  '#2563c9', '#e2711d', '#14967f', '#c4407c', '#7a5cc7', '#b39200', '#4aa8dc', '#8a5a3c', '#66707f',
];
const colours = new Map<string, string>();

export function colourOf(name: string): string {
  const colour = colours.get(name) ?? palette[colours.size % palette.length];
  colours.set(name, colour);
  return colour;
}

export function formatTime(unixSeconds: number): string {
  return new Date(unixSeconds * 1000).toISOString().slice(0, 16).replace('T', ' ');
}
