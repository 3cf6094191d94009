// Players over time, beside the most that was expected for each moment.
import type { Steering } from './api';

// Chart.js 3, which the page loads before this script.
declare const Chart: new (canvas: HTMLCanvasElement, configuration: object) => { update(): void };

export class LoadChart {
  #datasets = [
    { label: 'Players', borderColor: '#6ea8ff', backgroundColor: '#6ea8ff22', fill: true, data: [] as object[] },
    { label: 'Expected at most', borderColor: '#f2b94b', borderDash: [5, 4], data: [] as object[] },
    { label: 'Room on mirrors', borderColor: '#4cc38a', stepped: true, data: [] as object[] },
  ];
  #chart: { update(): void };

  constructor(canvas: HTMLCanvasElement) {
    const axis = { grid: { color: '#222b3a' }, ticks: { color: '#8d9bb1', maxTicksLimit: 6 } };
    const callback = (seconds: number): string => new Date(seconds * 1000).toLocaleTimeString([], { hour12: false });
    this.#chart = new Chart(canvas, {
      type: 'line',
      data: { datasets: this.#datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
        plugins: { legend: { labels: { color: '#b5c1d4', boxWidth: 14, boxHeight: 2 } }, tooltip: { enabled: false } },
        scales: {
          x: { ...axis, type: 'linear', bounds: 'data', ticks: { ...axis.ticks, precision: 0, maxRotation: 0, callback } },
          y: { ...axis, beginAtZero: true },
        },
      },
    });
  }

  show({ history, ahead_seconds }: Steering): void {
    const [players, expected, room] = this.#datasets;
    players.data = history.map((point) => ({ x: point.time, y: point.players }));
    expected.data = history.map((point) => ({ x: point.time + ahead_seconds, y: point.expected }));
    room.data = history.map((point) => ({ x: point.time, y: point.capacity }));
    this.#chart.update();
  }
}
