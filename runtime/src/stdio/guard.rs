//! Keeps stdin and stdout for the protocol.
//!
//! Everyone else, child processes included, reads an empty input and writes to stderr.

use std::fs::File;
use std::io;
use std::sync::LazyLock;

use crate::lock::Mutex;

pub(crate) struct Streams {
    pub input: File,
    pub output: File,
}

/// The real stdin and stdout. The first call takes them from everyone else.
pub(crate) fn protocol_streams() -> io::Result<Streams> {
    static REAL: LazyLock<Mutex<Option<Streams>>> = LazyLock::new(Mutex::default);
    let mut real = REAL.lock();
    let real = match &mut *real {
        Some(real) => real,
        unset => unset.insert(divert()?),
    };
    Ok(Streams { input: real.input.try_clone()?, output: real.output.try_clone()? })
}

#[cfg(unix)]
fn divert() -> io::Result<Streams> {
    use std::os::fd::AsFd;

    let input = io::stdin().as_fd().try_clone_to_owned()?.into();
    let output = io::stdout().as_fd().try_clone_to_owned()?.into();
    rustix::stdio::dup2_stdin(File::open("/dev/null")?)?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(Streams { input, output })
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "std cannot set a standard handle")]
fn divert() -> io::Result<Streams> {
    use std::os::windows::io::{AsHandle, AsRawHandle, IntoRawHandle};
    use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};

    let input = io::stdin().as_handle().try_clone_to_owned()?.into();
    let output = io::stdout().as_handle().try_clone_to_owned()?.into();
    let nothing = File::open("NUL")?.into_raw_handle();
    let replacements =
        [(STD_INPUT_HANDLE, nothing), (STD_OUTPUT_HANDLE, io::stderr().as_raw_handle())];
    for (stream, handle) in replacements {
        // SAFETY: both handles stay open for the life of the process.
        if unsafe { SetStdHandle(stream, handle) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(Streams { input, output })
}
