// page.js PAGE SEARCH FOLDER: prints how a docs page behaves in Chromium, and saves screenshots.
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [file, search, folder] = process.argv.slice(2);
const browser = await launch();
const report = {};
for (const [name, width, colorScheme] of [
  ["light", 1280, "light"],
  ["dark", 1280, "dark"],
  ["phone", 375, "light"],
]) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith("file:") || faults.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.screenshot({ path: `${folder}/${name}.png` });
  const shown = () => page.locator("article:visible").count();
  const all = await shown();
  const look = await page.evaluate(() => ({
    overflows: document.documentElement.scrollWidth > innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
  }));
  await page.fill("input[type=search]", search);
  const text = await page.locator("article:visible").first().innerText();
  report[name] = { faults, all, found: await shown(), text, ...look };
}
console.log(JSON.stringify(report));
await browser.close();
