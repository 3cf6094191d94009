import { element } from '../element';
import { formatNumber } from '../numbers';
import type { Axis, ChartBlock, Numbers, Series } from './document';
import { colourOf, formatTime } from './format';
import { timeAxis } from './time_axis';

// Chart.js 3, which the page loads before this script.
declare const Chart: {
  new (canvas: HTMLCanvasElement, configuration: object): object;
  getChart(canvas: HTMLCanvasElement): { destroy(): void } | undefined;
};

type Hovered = { dataset: { label: string }; parsed: { x: number; y: number } };

const MOST_POINTS_MARKED = 40;

function pointsOf(chart: ChartBlock, series: Series, values: Numbers | null): unknown[] {
  if (chart.categories.length > 0) return values ?? [];
  return (values ?? []).map((y, index) => ({ x: series.x ? series.x[index] : index, y }));
}

function datasetsOf(chart: ChartBlock, series: Series): object[] {
  const colour = colourOf(series.name);
  const data = pointsOf(chart, series, series.y);
  const plain = { type: 'line', label: series.name, data, borderColor: colour, backgroundColor: colour };
  const line = { ...plain, borderWidth: 1.75, pointRadius: data.length <= MOST_POINTS_MARKED ? 2.5 : 0 };
  switch (series.style) {
    case 'bars':
      return [{ ...plain, type: 'bar', borderRadius: 3, maxBarThickness: 56, order: 1 }];
    case 'points':
      return [{ ...plain, showLine: false, pointRadius: 3 }];
    case 'band': {
      const edge = { ...plain, borderWidth: 0, pointRadius: 0, backgroundColor: `${colour}30`, order: 2 };
      // A band that has its line's name needs no entry of its own in the legend.
      const label = chart.series.some((other) => other !== series && other.name === series.name) ? '' : series.name;
      return [{ ...edge, label: '' }, { ...edge, label, data: pointsOf(chart, series, series.high), fill: '-1' }];
    }
    case 'dashed':
      return [{ ...line, borderDash: [6, 4], backgroundColor: 'transparent', pointRadius: 0 }];
    default:
      return [{ ...line, stepped: series.style === 'steps' }];
  }
}

function scaleOf({ label, scale }: Axis, stacked: boolean): object {
  const common = { title: { display: label !== '', text: label }, grid: { color: '#edf0f4' }, stacked };
  if (scale === 'time') return { ...common, ...timeAxis };
  const type = scale === 'logarithmic' ? scale : 'linear';
  return { ...common, type, beginAtZero: scale === 'fromZero' };
}

function hasBars(chart: ChartBlock): boolean {
  return chart.series.some((series) => series.style === 'bars');
}

/** Bars that start above zero would lie about their ratios. */
function yScaleOf(chart: ChartBlock): object {
  return { ...scaleOf(chart.y, chart.stacked), ...(hasBars(chart) && { beginAtZero: true }) };
}

function xScaleOf(chart: ChartBlock): object {
  const scale = { ...scaleOf(chart.x, chart.stacked && hasBars(chart)), offset: hasBars(chart) };
  return chart.categories.length > 0 ? { ...scale, type: 'category', grid: { display: false } } : scale;
}

function tooltipTitle(chart: ChartBlock, x: number): string {
  if (chart.categories.length > 0) return chart.categories[x];
  return chart.x.scale === 'time' ? `${formatTime(x)} UTC` : formatNumber(x);
}

/** Chart.js measures the canvas, so `parent` must be in the page already. */
export function drawChart(chart: ChartBlock, parent: HTMLElement): void {
  const canvas = element('canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', chart.title);
  parent.append(element('div', 'chart', canvas));
  new Chart(canvas, {
    data: { labels: chart.categories, datasets: chart.series.flatMap((series) => datasetsOf(chart, series)) },
    options: {
      animation: false,
      maintainAspectRatio: false,
      locale: 'en',
      interaction: { mode: 'nearest', intersect: false },
      scales: { x: xScaleOf(chart), y: yScaleOf(chart) },
      plugins: {
        legend: {
          display: chart.series.length > 1,
          position: 'bottom',
          labels: { boxWidth: 12, filter: (item: { text: string }) => item.text !== '' },
        },
        tooltip: {
          callbacks: {
            title: (items: Hovered[]) => tooltipTitle(chart, items[0].parsed.x),
            label: ({ dataset, parsed }: Hovered) => `${dataset.label} ${formatNumber(parsed.y)}`,
          },
        },
      },
    },
  });
}

/** Chart.js keeps every chart, even one that has left the page. */
export function destroyCharts(parent: HTMLElement): void {
  for (const canvas of parent.querySelectorAll('canvas')) Chart.getChart(canvas)?.destroy();
}
