//! Stops the engine's work for Ctrl-C.
//!
//! Python hears a signal only between its own instructions, so long work runs on another thread,
//! under a [`Watch`]. A thread costs more than most small casts do. So one of those is first tried
//! where it is called, and is redone under a watch only if it turns out to be costly.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use planecast::CancelToken;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// For so long a small cast is deaf to Ctrl-C. A shorter time would have more casts done twice.
const PATIENCE: Duration = Duration::from_millis(250);

/// Whether the last small cast was costly. The next is then not tried first.
static ARE_COSTLY: AtomicBool = AtomicBool::new(false);

thread_local! {
    static TOKEN: RefCell<Option<CancelToken>> = const { RefCell::new(None) };
}

/// That of the work which this thread is doing for Python.
pub fn token() -> CancelToken {
    TOKEN.with_borrow(Clone::clone).unwrap_or_default()
}

fn call_under<'py>(token: CancelToken, work: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let outer = TOKEN.replace(Some(token));
    let outcome = work.call0();
    TOKEN.set(outer);
    outcome
}

/// Tries a small cast, and gives `None` if it must be redone under a watch.
pub fn attempt<T>(
    py: Python<'_>,
    cast: impl FnOnce(CancelToken) -> PyResult<T>,
) -> PyResult<Option<T>> {
    if ARE_COSTLY.load(Relaxed) {
        return Ok(None);
    }
    let token = CancelToken::after(PATIENCE);
    match cast(token.clone()) {
        Err(error) if token.is_cancelled() && error.is_instance_of::<PyRuntimeError>(py) => {
            ARE_COSTLY.store(true, Relaxed);
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// [`attempt`] for Python: whether `cast` was done.
#[pyfunction]
pub fn is_done_soon(cast: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(attempt(cast.py(), |token| call_under(token, cast))?.is_some())
}

#[pyclass(frozen, module = "planecast._core")]
pub struct Watch {
    token: CancelToken,
    is_for_a_small_cast: bool,
}

#[pymethods]
impl Watch {
    #[new]
    fn new(is_for_a_small_cast: bool) -> Self {
        Self { token: CancelToken::new(), is_for_a_small_cast }
    }

    /// Calls `work`, whose casts and reads then fail once this is cancelled.
    fn run<'py>(&self, work: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let began = Instant::now();
        let outcome = call_under(self.token.clone(), work);
        if self.is_for_a_small_cast {
            ARE_COSTLY.store(outcome.is_ok() && began.elapsed() >= PATIENCE, Relaxed);
        }
        outcome
    }

    fn cancel(&self) {
        self.token.cancel();
    }
}
