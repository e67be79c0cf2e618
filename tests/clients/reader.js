// reader.js FOLDER: uses the docs pages in FOLDER's subfolders as a reader would, and fails at any fault.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const folder = process.argv[2];
const { tools } = JSON.parse(readFileSync(`${folder}/intercom.json`));
const browser = await launch();
after(() => browser.close());

async function open(name, { hash = "", width = 1280 } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] });
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(pathToFileURL(`${folder}/${name}/index.html`).href + hash);
  return page;
}

const shown = (page) => page.locator("article:not([hidden]) h3").allTextContents();
const namesOf = (has) => tools.filter(has).map((tool) => tool.name);
const top = (page, id) => page.evaluate((id) => document.getElementById(id).getBoundingClientRect().top, id);
const isAtTop = (page, id) =>
  page.waitForFunction((id) => {
    const { top, height } = document.getElementById(id).getBoundingClientRect();
    return height > 0 && top >= 0 && top < 200;
  }, id);

async function search(page, words) {
  await page.fill("input[type=search]", words);
  return shown(page);
}

test("it says how to add the server, with nothing of the author's machine", async () => {
  const page = await open("shop");
  await page.click("#hosts summary:text('Claude Code')");
  await page.click("#hosts details[open] button");
  const { shop } = JSON.parse(await page.evaluate(() => navigator.clipboard.readText())).mcpServers;
  assert.deepEqual([shop.command, ...shop.args], ["/path/to/catalogen", "serve", "/path/to/catalog.yaml"]);
  assert.match(await page.innerText("#variables"), /SHOP_TOKEN required secret/);
});

test("filters and counts agree with the manifest", async () => {
  const page = await open("intercom");
  const writers = namesOf((tool) => !tool.annotations.readOnlyHint);
  for (const [facet, expected] of [["writes", writers], ["confirm", namesOf((tool) => tool.confirm)]]) {
    await page.check(`#filters [value=${facet}]`);
    assert.deepEqual(await shown(page), expected);
    assert.equal(await page.innerText("#count"), `${expected.length} of ${tools.length} items`);
    await page.uncheck(`#filters [value=${facet}]`);
    const found = await search(page, facet);
    assert.deepEqual(expected.filter((name) => !found.includes(name)), []);
    await search(page, "");
  }
});

test("the search reads every field and item, and none of the page's labels", async () => {
  const page = await open("intercom");
  for (const word of ["token", "scheduled_publish_at"]) {
    const has = (tool) => JSON.stringify(tool).toLowerCase().includes(word);
    assert.deepEqual(await search(page, word), namesOf(has));
  }
  assert.notDeepEqual(await shown(page), []);
  const shop = await open("shop");
  assert.deepEqual(await search(shop, "returns_policy"), ["returns_policy"]);
  assert.deepEqual(await search(shop, "expected delivery"), ["get_order", "help_with_order"]);
});

test("nested fields fold, and a shared type is there once", async () => {
  const page = await open("shop");
  assert.equal(await page.locator("code.name:text-is('eta')").count(), 1);
  const eta = page.locator("#tool-get_order code.name:text-is('eta')");
  assert.equal(await eta.isVisible(), false);
  await page.click("#tool-get_order summary:has-text('Result')");
  await eta.waitFor();
});

test("Back and a cleared search return to the place", async () => {
  const page = await open("intercom", { hash: "#tool-update_article" });
  await isAtTop(page, "tool-update_article");
  await page.evaluate(() => scrollBy(0, 40));
  const before = await top(page, "tool-update_article");
  await search(page, "ticket");
  await search(page, "");
  assert.ok(Math.abs((await top(page, "tool-update_article")) - before) < 2);
  await search(page, "create_ticket");
  await page.click("#index a[href='#tool-create_ticket']");
  await isAtTop(page, "tool-create_ticket");
  await page.goBack();
  await isAtTop(page, "tool-update_article");
});

test("names that are nearly the same have links of their own", async () => {
  const page = await open("alike");
  for (const name of await shown(page)) {
    await page.click(`#index a:has(code:text-is('${name}'))`);
    assert.equal(await page.innerText("article:target h3"), name);
  }
});

test("a phone has an index, and the keyboard a way past it", async () => {
  const phone = await open("intercom", { width: 375 });
  await phone.click("#menu");
  await phone.click("#index a[href='#tool-create_ticket']");
  await isAtTop(phone, "tool-create_ticket");
  assert.equal(await phone.isVisible("#index"), false);
  assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  const page = await open("intercom");
  for (let presses = 0; !(await page.evaluate(() => document.activeElement.closest("main") !== null)); presses++) {
    assert.ok(presses < 12);
    await page.keyboard.press("Tab");
  }
});

test("guards are shown, said to be unknown, or left out with their items", async () => {
  const guarded = "#tool-change_address";
  assert.match(await (await open("shop")).innerText(guarded), /scope orders:write[^]*Asks first/);
  assert.match(await (await open("running")).innerText(guarded), /guards unknown/);
  assert.doesNotMatch(await (await open("public")).content(), /change_address|orders:write/);
});
