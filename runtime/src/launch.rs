//! From a command line to a running transport.

use std::error::Error;
use std::process::ExitCode;

use tokio::sync::oneshot;

use crate::error::in_full;
use crate::signal::{self, Stop};
use crate::stdio::guard;
use crate::{Builder, Options, Server, StartError, executor, observe};

impl Server {
    /// Serves on stdio or HTTP, as `options` say, until the input ends or SIGTERM or SIGINT arrives.
    /// The calls in flight are then answered.
    ///
    /// It blocks. In an async `main`, use [`serve_async`](Self::serve_async).
    pub fn serve(&self, options: &Options) -> Result<(), StartError> {
        self.serve_with(options, signal::stop()?)
    }

    /// As [`serve`](Self::serve), with the default options.
    pub fn serve_stdio(&self) -> Result<(), StartError> {
        self.serve(&Options::default())
    }

    /// As [`serve`](Self::serve), while the tasks of your own runtime go on.
    ///
    /// Handlers run on the server's threads, so one that blocks does not hold up yours.
    pub async fn serve_async(&self, options: &Options) -> Result<(), StartError> {
        self.serve_until(options, signal::stop()?).await
    }

    /// As [`serve_async`](Self::serve_async), with `shutdown` in place of the signals. Dropping the
    /// future stops the server too, without waiting for it.
    pub async fn serve_until(
        &self,
        options: &Options,
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), StartError> {
        let (stop, stopped) = oneshot::channel::<()>();
        let server = self.clone();
        let options = options.clone();
        let mut serving = executor::workers().spawn_blocking(move || {
            server.serve_with(&options, Box::pin(async { stopped.await.unwrap_or_default() }))
        });
        let served = tokio::select! {
            served = &mut serving => served,
            () = shutdown => {
                drop(stop);
                serving.await
            }
        };
        served.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    fn serve_with(&self, options: &Options, stop: Stop) -> Result<(), StartError> {
        self.start_recording(options)?;
        let served = match &options.http {
            None => self.serve_streams(stop),
            #[cfg(feature = "http")]
            Some(address) => self.serve_http(address, options, stop),
            #[cfg(not(feature = "http"))]
            Some(_) => Err("--http needs catalogen's feature `http`; turn it on in Cargo.toml"
                .to_owned()
                .into()),
        };
        observe::flush();
        served
    }
}

/// All that [`main!`](crate::main) does, for a `main` of your own: reads the command line, makes the
/// server, serves it, and prints any error.
pub fn run(
    name: &str,
    version: &str,
    builder: impl FnOnce() -> Result<Builder, Box<dyn Error>>,
) -> ExitCode {
    main(name, version, async { builder() })
}

/// The body of the `main` that `main!` writes.
pub fn main(
    name: &str,
    version: &str,
    builder: impl Future<Output = Result<Builder, Box<dyn Error>>>,
) -> ExitCode {
    let run = || -> Result<(), Box<dyn Error>> {
        let options = Options::from_args(name, version)?;
        if options.http.is_none() {
            // Making the state is the user's code too, and may print or start a program.
            guard::protocol_streams()?;
        }
        Ok(finish(builder)?.build()?.serve(&options)?)
    };
    let Err(error) = run() else { return ExitCode::SUCCESS };
    for problem in in_full(&*error).lines() {
        eprintln!("error: {problem}");
    }
    ExitCode::FAILURE
}

/// State may need blocking calls as much as `.await`.
fn finish<T>(future: impl Future<Output = T>) -> T {
    let _timers_and_sockets = executor::workers().enter();
    executor::block_on(future)
}
