// Numbers as people read them.

/** Rounding must not make nearly all read as all: 99.9976% is not 100%, nor 0.99998 a share of 1. */
function hidesShortfall(text: string, value: number): boolean {
  const shown = Number(text.replaceAll(',', ''));
  return (shown === 100 || shown === 1) && value < shown;
}

/** To four digits or to the unit, or with as many more as it takes not to round up to 1 or 100. */
export function formatNumber(value: number | null): string {
  if (value === null) return '–';
  if (Math.abs(value) >= 1000) return value.toLocaleString('en', { maximumFractionDigits: 0 });
  const withDigits = (digits: number): string => value.toLocaleString('en', { maximumSignificantDigits: digits });
  // Past twelve digits it is only the error of arithmetic.
  for (let digits = 4; digits <= 12; digits++) {
    if (!hidesShortfall(withDigits(digits), value)) return withDigits(digits);
  }
  return withDigits(4);
}
