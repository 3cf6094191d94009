import { readdirSync, readFileSync } from 'node:fs';

/** The processor time of all a process' threads, or 0 if it has ended. */
export function cpuUs(pid) {
  try {
    const threads = readdirSync(`/proc/${pid}/task`);
    return threads.reduce((sum, id) => sum + parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1000, 0);
  } catch {
    return 0;
  }
}
