//! The engine's errors as Python's exceptions.

use std::error::Error as _;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use planecast::verify::Report;
use planecast::{Error, Run, io};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::memory::in_words;

pyo3::create_exception!(
    planecast,
    VerificationError,
    PyRuntimeError,
    "With `verify=True`, a ray's answer lay outside its error bound."
);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for planecast::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(raise)
    }
}

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Invalid { field, problem, .. } => {
            let argument = match field {
                "matrix" | "scale" | "position" => "transform",
                "normal" | "distance" => "plane",
                same => same,
            };
            invalid(argument, by_rows(&problem))
        }
        Error::TooManyHits { .. } => no_memory("the hits"),
        Error::TooLarge { .. } | Error::OutOfMemory { .. } => {
            PyMemoryError::new_err(error.to_string())
        }
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

/// For the engine's functions that pass on a caller's own errors.
pub struct Raised(pub PyErr);

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self(raise(error))
    }
}

/// The error of a reader whose quota was made from the memory that was `left`.
pub fn raise_for_file(error: &io::Error, left: usize) -> PyErr {
    // A scene file's error holds that of its model.
    let mut faults = std::iter::successors(Some(error), |&it| it.source()?.downcast_ref());
    if faults.any(|it| it.kind() == io::ErrorKind::TooLarge) {
        return PyMemoryError::new_err(format!("{error} ({} of memory left)", in_words(left)));
    }
    let cause = error.source().and_then(|it| it.downcast_ref::<std::io::Error>());
    match cause.filter(|_| error.kind() == io::ErrorKind::Io) {
        Some(cause) => std::io::Error::new(cause.kind(), error.to_string()).into(),
        None => PyValueError::new_err(error.to_string()),
    }
}

/// NumPy's matrices are written by rows.
fn by_rows(problem: &str) -> String {
    problem.replace("column-major", "with its translation in the last column")
}

/// The error of one row of an array, which is that of `owner`.
pub fn raise_for_row(argument: &str, owner: impl std::fmt::Display, error: Error) -> PyErr {
    match error {
        Error::Invalid { problem, .. } => {
            invalid(argument, format!("has one for {owner} that {}", by_rows(&problem)))
        }
        other => raise(other),
    }
}

pub fn invalid(argument: &str, problem: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("`{argument}` {problem}"))
}

#[pyfunction]
pub fn doubt_of_single(what: &str, largest: f64) -> Option<String> {
    planecast::named::doubt_of_single(what, largest)
}

pub fn no_memory(what: &str) -> PyErr {
    PyMemoryError::new_err(format!(
        "{what} do not fit in memory; cast fewer rays at once, or set `max_hits`"
    ))
}

static REDONE: AtomicUsize = AtomicUsize::new(0);

pub fn note(run: &Run) {
    REDONE.fetch_add(run.unfinished_rays(), Relaxed);
}

/// For the tests: the rays that the CPU has redone for a GPU.
#[pyfunction]
pub fn redone() -> usize {
    REDONE.load(Relaxed)
}

/// `start` is the number, in the whole cast, of the first ray that the report is on.
pub fn check(report: &Report, start: usize) -> PyResult<()> {
    match report.passed() {
        true => Ok(()),
        false => Err(VerificationError::new_err(format!("counting from ray {start}: {report}"))),
    }
}

/// PyO3 would raise a panic as a `BaseException`, which `except Exception` lets through.
pub fn without_panics<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(PyRuntimeError::new_err("planecast has a bug; report it, with the message above"))
    })
}
