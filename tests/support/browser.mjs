// The system's Chromium, driven by Playwright.
import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
}
