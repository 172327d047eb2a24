//! The Changes page: its first line, and the server's memory once all of it has been read.

use std::fs;

use anyhow::{Context, Result};

use super::browser::{Browser, Running};
use super::input::Input;
use super::measure::{Cost, medians};
use super::reading::RAW_LISTING;
use super::sandbox::Prepare;
use super::table::Table;

/// What difit 5.0.11 held for a change of 2,132 files, and what lazy may hold.
const PEER_MB: f64 = 261.0;
const LIMIT_MB: f64 = 60.0;

/// Ends once a frame with a diff line has been painted.
const FIRST_LINE: &str = "const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector('[data-line]')?.checkVisibility({ visibilityProperty: true })) await frame();
    await frame();";

const LOADED: &str =
    "while (document.readyState !== 'complete') await new Promise(requestAnimationFrame);";

/// Waits for the page to open in full, and then asks for every file's rows, in colour, as the page
/// does while it is scrolled.
const READ_ALL: &str = "while (!document.querySelector('#position').textContent) await new Promise(requestAnimationFrame);
    const main = document.querySelector('script[src*=\"changes/main.js\"]').src;
    const { items, endpoint } = await import(new URL('model.js', main));
    const keys = items.map((item) => item.step.key).filter(Boolean);
    if (!keys.length) throw new Error('the page lists no file');
    const ask = async () => {
        while (keys.length) {
            const answer = await fetch(endpoint('sheets', { keys: keys.splice(0, 6).join() }));
            if (!answer.ok) throw new Error(await answer.text());
            await answer.text();
        }
    };
    await Promise.all([ask(), ask()]);";

pub fn dashboard(input: &Input<'_>, table: &Table) -> Result<()> {
    let Some(browser) = Browser::start()? else {
        eprintln!("The web benchmarks are skipped, since chromedriver is not on PATH.");
        return Ok(());
    };
    let page = input.sandbox.dir()?.join("static.html");
    fs::write(
        &page,
        (1..=100)
            .map(|n| format!("<div data-line={n}><code>let row_{n} = {n};</code></div>"))
            .collect::<String>(),
    )?;
    let mut baseline = || {
        browser.open("about:blank", LOADED)?;
        Cost::timing(|| {
            input.git(RAW_LISTING).text()?;
            browser.open(&format!("file://{}", page.display()), FIRST_LINE)
        })
    };
    // The cookie outlives this server, so the launches that are timed find the person signed in.
    let (server, link) = serve(input)?;
    browser.go(&link)?;
    browser.wait_at("/tasks/change", LOADED)?;
    let base = browser.evaluate("return document.body.dataset.base")?;
    let base = base.as_str().context("the page names no base path")?;
    drop(server);
    let mut lazy = || {
        browser.open("about:blank", LOADED)?;
        let mut server = None;
        Cost::timing(|| launch(input, &browser, base).map(|running| server = Some(running)))
    };
    let costs = medians(table.runs, [&mut lazy, &mut baseline])?;
    table.time(
        "`lazy dashboard`, launch to first line, cold",
        &input.name,
        costs,
        4.0,
    );

    // The limit is for a change of about the size that the peer was measured on.
    if (2_000..5_000).contains(&input.paths.len()) && cfg!(target_os = "linux") {
        let server = launch(input, &browser, base)?;
        browser.evaluate(READ_ALL)?;
        table.row(
            "Server's peak memory, every file read",
            &input.name,
            [peak_megabytes(&server)?, PEER_MB],
            "MB",
            LIMIT_MB / PEER_MB,
        );
    }
    Ok(())
}

/// Starts a dashboard, and returns its sign-in link too.
fn serve(input: &Input<'_>) -> Result<(Running, String)> {
    let mut command = input.cold("dashboard change --print --port 0");
    Running::start(&mut command, |line| {
        line.split_whitespace()
            .find(|word| word.starts_with("http"))
    })
}

/// Starts a dashboard, and waits for the first line of its Changes page under `base`.
fn launch(input: &Input<'_>, browser: &Browser, base: &str) -> Result<Running> {
    let (server, link) = serve(input)?;
    let (origin, _) = link
        .split_once("/sign-in/")
        .context("that is no sign-in link")?;
    browser.open(&format!("{origin}{base}/tasks/change/changes"), FIRST_LINE)?;
    Ok(server)
}

/// The server's peak, and those of its parser processes less the program that they share with it.
fn peak_megabytes(server: &Running) -> Result<f64> {
    let megabytes = |process: &str, field: &str| -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        let mut lines = status.lines();
        let size = lines.find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        Ok(size
            .context("the kernel gives no size")?
            .trim()
            .parse::<f64>()?
            * 1024.0
            / 1e6)
    };
    let id = server.0.id().to_string();
    let mut total = megabytes(&id, "VmHWM:")?;
    let children = std::process::Command::new("pgrep")
        .args(["-P", &id])
        .output()?;
    for child in String::from_utf8(children.stdout)?.lines() {
        total += megabytes(child, "VmHWM:")? - megabytes(child, "RssFile:")?;
    }
    Ok(total)
}
