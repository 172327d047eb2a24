//! `lazy dashboard`

use std::io::{self, IsTerminal};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::process::{Command, Stdio};
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use lazy_cli::adapters::{allocator, git, syntax};
use lazy_core::internal::frontend::Dashboard;
use lazy_core::{Cancel, Project, TaskCode};
use lazy_web::{Site, Writes};
use tokio::signal::unix::{SignalKind, signal};

use crate::session::{Session, TaskArg};
use crate::ui::Ui;
use crate::ui::failure::{Failure, Outcome};
use crate::workers::puller::Puller;

/// How long a dashboard that stops lets the requests that only read go on, to remove their temporary files.
const LAST_READS: Duration = Duration::from_millis(250);

/// Serve the review pages, and print a link that signs you in
///
/// The link works once, for 15 minutes. While a dashboard serves this repository, running the
/// command again prints a new link and exits.
#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// The task that the link opens. By default, this worktree's task, else the inbox
    pub task: Option<TaskCode>,
    /// The port to listen on; 0 picks a free one. By default, the last one used
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the link, and open no browser
    #[arg(long)]
    print: bool,
    /// The IP address to listen on, with or without a port. By default, loopback
    #[arg(long, value_name = "ADDR", value_parser = listen_address)]
    listen: Option<(IpAddr, Option<u16>)>,
    /// The URL at which people reach the pages, such as that of your TLS proxy
    #[arg(long)]
    url: Option<Site>,
}

fn listen_address(given: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let given = given.trim().replace("localhost", "127.0.0.1");
    let with_port = given
        .parse()
        .map(|at: SocketAddr| (at.ip(), Some(at.port())));
    (with_port.or_else(|_| given.parse().map(|ip| (ip, None))))
        .map_err(|_| "give an IP address, such as 127.0.0.1 or 0.0.0.0:7420")
}

pub fn run(ui: &Ui, args: Args) -> Outcome {
    allocator::restart_with_one_heap();
    // The pages show rows before their colour, so they can wait for one parser.
    syntax::use_one_process();
    serve(ui, &Session::open(ui)?, args)
}

/// Serves the pages of `session`'s project until the process is told to stop.
pub fn serve(ui: &Ui, session: &Session, args: Args) -> Outcome {
    let project = &session.project;
    let secret = project.team().issue_link(&session.actor, None)?;
    let task = match &args.task {
        Some(code) => Some(session.task_to_read(&TaskArg {
            task: Some(code.clone()),
        })?),
        None => project.tasks().task_here()?,
    };
    let offer = |site: &Site| {
        let link = site.link(&secret, task.as_ref());
        if !args.print && io::stdout().is_terminal() {
            open_browser(&link);
        }
        ui.say(link)
    };
    let lock = match project.team().claim_dashboard()? {
        Dashboard::Free(lock) => lock,
        Dashboard::Running(url) => {
            ui.tell(format!(
                "A dashboard already serves this repository at {url}. This link signs you in, once:"
            ));
            return offer(&last_site(project)?.unwrap_or_default());
        }
    };
    let listener = listen(project, &args)?;
    let bound = listener.local_addr().map_err(failed)?;
    let site = args.url.clone().unwrap_or_else(|| bound.into());
    if site.is_exposed() {
        ui.warn(format!("{site} is plain HTTP, so anyone who can see the network traffic can act as a reviewer. Put a TLS proxy in front, and give its https address as --url."));
    }
    let _serving = project.team().fill_dashboard(lock, &site.to_string())?;
    let (cancel, writes) = (Cancel::new(), Writes::default());
    let router = site.router(project.clone(), bound, cancel.clone(), writes.clone())?;
    ui.tell(format!(
        "Listening on {bound} until Ctrl-C. This link signs you in, once:"
    ));
    offer(&site)?;
    let _puller = Puller::start(project.clone());
    // One thread is enough, since all work is passed to other threads. Those exit as soon as they
    // are idle, because the allocator keeps a few megabytes for each.
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime
        .enable_all()
        .thread_keep_alive(Duration::from_millis(1))
        .build()
        .map_err(failed)?;
    let served = runtime.block_on(serve_until_signal(listener, router));
    cancel.cancel();
    runtime.shutdown_timeout(LAST_READS);
    // A check is stopped, and a sync is completed.
    writes.wait();
    served.map_err(failed)
}

/// The address of the running dashboard, or of the one that ran most recently.
pub fn last_site(project: &Project) -> Outcome<Option<Site>> {
    Ok(project
        .team()
        .dashboard_url()?
        .and_then(|url| url.parse().ok()))
}

fn listen(project: &Project, args: &Args) -> Outcome<TcpListener> {
    let (ip, port) = args.listen.unwrap_or((Ipv4Addr::LOCALHOST.into(), None));
    if ip.is_unspecified() && args.url.is_none() {
        return Err(Failure::Usage(format!(
            "To listen on {ip}, lazy must know the address that people will use. Give it as --url."
        )));
    }
    // A proxy is configured for one port, so behind a proxy never fall back to another.
    let fixed = args
        .port
        .or(port)
        .or(args.url.as_ref().map(|_| Site::DEFAULT_PORT));
    // A browser keeps drafts and the write token by port, so prefer the last port used.
    let last = last_site(project)?.and_then(|site| site.local_port());
    let bound = match fixed {
        Some(port) => TcpListener::bind((ip, port)),
        None => TcpListener::bind((ip, last.unwrap_or(Site::DEFAULT_PORT)))
            .or_else(|_| TcpListener::bind((ip, 0))),
    };
    bound.map_err(|error| {
        let at = SocketAddr::new(ip, fixed.unwrap_or(0));
        let message = format!("Cannot listen on {at}: {error}. Choose another with --listen or --port; `--port 0` picks a free port.");
        Failure::Error("cannot-listen", message)
    })
}

async fn serve_until_signal(listener: TcpListener, router: Router) -> io::Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
        let _ = stream.set_nodelay(true);
    });
    tokio::select! {
        served = axum::serve(listener, router) => served,
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

fn failed(error: io::Error) -> Failure {
    Failure::Error(
        "cannot-listen",
        format!("The dashboard server failed: {error}. Start it again."),
    )
}

/// The link is printed too, so a machine without a browser loses nothing.
fn open_browser(link: &str) {
    let opener = if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    let mut command = Command::new(opener);
    git::scrub(&mut command);
    command
        .arg(link)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    if let Ok(mut child) = command.spawn() {
        std::thread::spawn(move || child.wait());
    }
}
