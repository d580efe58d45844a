//! Errors, warnings and panics, as statuses and texts.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use planecast::{Error, io};

/// Success.
pub const PC_OK: i32 = 0;
/// An argument, or the content of a file, cannot be used.
pub const PC_ERROR_INVALID: i32 = 1;
/// A file cannot be read.
pub const PC_ERROR_IO: i32 = 2;
/// The work does not fit in memory, or on the device.
pub const PC_ERROR_TOO_LARGE: i32 = 3;
/// There is no GPU, or it failed.
pub const PC_ERROR_GPU: i32 = 4;
/// `PC_VERIFY` found an answer outside its error bound.
pub const PC_ERROR_WRONG_RESULT: i32 = 5;
/// The answer has more rows than there is room for. The call says how many.
pub const PC_ERROR_SHORT_BUFFER: i32 = 6;
/// planecast has a bug.
pub const PC_ERROR_BUG: i32 = 7;

pub struct Failure(pub i32, pub String);
pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

pub fn invalid(name: &str, problem: impl std::fmt::Display) -> Failure {
    Failure(PC_ERROR_INVALID, format!("`{name}` {problem}"))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::TooLarge { .. } | Error::TooManyHits { .. } => PC_ERROR_TOO_LARGE,
            Error::OutOfMemory { .. } => PC_ERROR_TOO_LARGE,
            Error::NoAdapter { .. } | Error::DeviceFailed { .. } => PC_ERROR_GPU,
            _ => PC_ERROR_INVALID,
        };
        Self(status, error.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let status = match error.kind() {
            io::ErrorKind::Io => PC_ERROR_IO,
            io::ErrorKind::TooLarge => PC_ERROR_TOO_LARGE,
            _ => PC_ERROR_INVALID,
        };
        Self(status, error.to_string())
    }
}

// They are reached with `try_with`, since an `atexit` handler runs after they are gone.
thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
    static WARNINGS: RefCell<(CString, bool)> = RefCell::default();
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn guard(work: impl FnOnce() -> Result) -> i32 {
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
        Err(Failure(PC_ERROR_BUG, format!("planecast has a bug; report it: {text}")))
    });
    let Err(Failure(status, message)) = outcome else { return PC_OK };
    _ = ERROR.try_with(|it| it.replace(c_string(&message)));
    status
}

pub fn warn(warnings: impl IntoIterator<Item = impl ToString>) {
    let lines = Vec::from_iter(warnings.into_iter().map(|it| it.to_string()));
    if !lines.is_empty() {
        _ = WARNINGS.try_with(|it| it.replace((c_string(&lines.join("\n")), true)));
    }
}

/// The cause and the remedy of this thread's last failure. It is valid until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn pc_last_error() -> *const c_char {
    ERROR.try_with(|it| it.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The warnings of this thread's last call that had any, one a line, or null if they have been
/// taken. Show them to the user. They are valid until the thread's next call.
#[unsafe(no_mangle)]
pub extern "C" fn pc_take_warnings() -> *const c_char {
    let take = |(text, is_new): &mut (CString, bool)| std::mem::take(is_new).then(|| text.as_ptr());
    WARNINGS.try_with(|it| take(&mut it.borrow_mut())).ok().flatten().unwrap_or(null())
}
