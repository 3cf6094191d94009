// The system's Chromium, driven by Playwright.
import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}

/** Waits until something that `selector` matches is shown, with this text in it if any is given. */
export function shows(page, selector, hasText) {
  return page.locator(selector, { hasText }).first().waitFor();
}

/** Saves a picture to look at, if $SCREENSHOTS names a folder. */
export async function screenshot(page, name, options) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), ...options });
}
