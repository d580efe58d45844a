//! The threads and devices that all scenes of a process share.
//!
//! Neither survives a fork: a child that gave work to its parent's pool would wait for ever. So
//! nothing runs on rayon's global pool, and a new process id starts afresh.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::available_parallelism;

use planecast::{Backend, Caster};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyRuntimeWarning};
use pyo3::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::errors::{OrRaise, without_panics};
use crate::memory::address_space;
use crate::rows::TASK;

/// The triangles that are worth starting a thread for.
const TRIANGLES_FOR_A_THREAD: usize = 1 << 13;

pub const MOST_THREADS: usize = 1024;
const STACK_BYTES: usize = 2 << 20;
/// The addresses that a thread takes up: its stack, and the arena that glibc reserves for it.
const THREAD_BYTES: usize = STACK_BYTES + (64 << 20);

const FORKED: &CStr = c"a GPU cannot be used after a fork, so this process casts on the CPU; \
                        start processes with the \"spawn\" method";

#[derive(Default)]
struct Process {
    id: u32,
    /// By their number of threads. Each call that is using one holds a clone of it.
    pools: HashMap<usize, Vec<Arc<ThreadPool>>>,
    cores: Option<usize>,
    casters: HashMap<Backend, Caster>,
    may_have_loaded_drivers: bool,
    /// A driver's own threads are gone too, so not even a new device can be trusted.
    has_inherited_drivers: bool,
}

impl Process {
    /// A pool of `count` threads, or `None` if the caller should start its own.
    ///
    /// As in OpenMP, each caller gets that many. They share only once the cores are taken.
    fn pool(&mut self, count: usize) -> Option<Arc<ThreadPool>> {
        let pools = self.pools.get(&count)?;
        let least_used = pools.iter().min_by_key(|pool| Arc::strong_count(pool))?;
        let threads_with_another = (pools.len() + 1) * least_used.current_num_threads();
        let is_idle = Arc::strong_count(least_used) == 1;
        (is_idle || threads_with_another > *self.cores.get_or_insert_with(cores))
            .then(|| Arc::clone(least_used))
    }
}

/// A fork needs the GIL, so it never finds this lock taken.
fn with_process<T>(_: Python<'_>, work: impl FnOnce(&mut Process) -> T) -> T {
    static PROCESS: LazyLock<Mutex<Process>> = LazyLock::new(Mutex::default);
    let (mut process, id) =
        (PROCESS.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if process.id != id {
        let inherited = process.may_have_loaded_drivers || process.has_inherited_drivers;
        let fresh = Process { id, has_inherited_drivers: inherited, ..Process::default() };
        // Dropping the parent's would signal threads that do not exist here.
        std::mem::forget(std::mem::replace(&mut *process, fresh));
    }
    work(&mut process)
}

fn may_load_drivers(py: Python<'_>) -> bool {
    with_process(py, |process| {
        process.may_have_loaded_drivers = true;
        !process.has_inherited_drivers
    })
}

pub fn caster(py: Python<'_>, mut backend: Backend) -> PyResult<Caster> {
    if backend != Backend::Cpu && !may_load_drivers(py) {
        if backend == Backend::Gpu {
            PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), FORKED, 1)?;
        }
        backend = Backend::Cpu;
    }
    if let Some(caster) = with_process(py, |process| process.casters.get(&backend).cloned()) {
        return Ok(caster);
    }
    let builder = Caster::builder().backend(backend);
    let caster = py.detach(|| without_panics(|| builder.build().or_raise()))?;
    Ok(with_process(py, |process| process.casters.entry(backend).or_insert(caster).clone()))
}

/// Describes each GPU that casts could run on, best first.
#[pyfunction]
pub fn adapters(py: Python<'_>) -> PyResult<Vec<String>> {
    if !may_load_drivers(py) {
        return Ok(Vec::new());
    }
    let describe = || Ok(planecast::adapters().iter().map(ToString::to_string).collect());
    py.detach(|| without_panics(describe))
}

/// Leaves the pools to a tree's build, which cannot be stopped, so that later casts do not wait for it.
#[pyfunction]
pub fn abandon_pools(py: Python<'_>) {
    with_process(py, |process| process.pools.clear());
}

/// How many threads the user asked for, for each call.
#[derive(Clone, Copy, FromPyObject)]
pub struct Threads(Option<usize>);

impl Threads {
    /// Dask sets `OMP_NUM_THREADS` for its workers. 0 means one for each core.
    fn count(self) -> usize {
        self.0.or_else(|| count_in("OMP_NUM_THREADS")).unwrap_or(0)
    }

    /// For a cast, which starts the pool.
    pub fn pool(self, py: Python<'_>) -> PyResult<Workers> {
        let count = self.count();
        with_process(py, |process| {
            if let Some(pool) = process.pool(count) {
                return Ok(Workers::Pool(pool));
            }
            let pool = Arc::new(pool_builder(count)?.build().map_err(no_threads)?);
            await_start(&pool);
            process.pools.entry(count).or_default().push(Arc::clone(&pool));
            Ok(Workers::Pool(pool))
        })
    }

    /// For a pass over the rows of a cast's results.
    pub fn for_rows(self, py: Python<'_>, rows: usize) -> PyResult<Workers> {
        if rows <= TASK { Ok(Workers::Caller) } else { self.pool(py) }
    }

    /// For a build, which leaves no thread behind if there has been no cast.
    pub fn for_building(self, py: Python<'_>, triangles: usize) -> Workers {
        let count = self.count();
        match with_process(py, |process| process.pool(count)) {
            Some(pool) => Workers::Pool(pool),
            None => Workers::Passing(if triangles <= TRIANGLES_FOR_A_THREAD { 1 } else { count }),
        }
    }
}

/// Where some work runs.
pub enum Workers {
    /// Only for work that is known to leave rayon alone.
    Caller,
    Pool(Arc<ThreadPool>),
    /// So many threads, which end with the work.
    Passing(usize),
}

impl Workers {
    pub fn run<T: Send>(self, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
        without_panics(|| match self {
            Self::Caller => work(),
            Self::Pool(pool) => pool.install(work),
            Self::Passing(count) => pool_builder(count)?
                .build_scoped(ThreadBuilder::run, |pool| {
                    await_start(pool);
                    pool.install(work)
                })
                .map_err(no_threads)?,
        })
    }

    /// [`Workers::run`] without the GIL.
    pub fn detach<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce() -> PyResult<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| self.run(work))
    }
}

fn cores() -> usize {
    available_parallelism().map_or(1, usize::from)
}

fn count_in(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.split(',').next()?.trim().parse().ok().filter(|&it| it > 0)
}

/// Under a limit on addresses, threads get a quarter of those that are left, and the work the rest.
fn pool_builder(count: usize) -> PyResult<ThreadPoolBuilder> {
    let addresses = address_space();
    if addresses < 2 * STACK_BYTES {
        return Err(PyMemoryError::new_err("there is no memory for a thread; free some first"));
    }
    let count = if count > 0 { count } else { count_in("RAYON_NUM_THREADS").unwrap_or_else(cores) };
    let count = count.min(addresses / 4 / THREAD_BYTES).clamp(1, MOST_THREADS);
    let name = |index| format!("planecast-{index}");
    Ok(ThreadPoolBuilder::new().num_threads(count).thread_name(name))
}

/// Threads take memory as they start, which a check of what is left must see.
fn await_start(pool: &ThreadPool) {
    if pool.current_num_threads() > 1 {
        pool.broadcast(|_| ());
    }
}

fn no_threads(error: ThreadPoolBuildError) -> PyErr {
    PyRuntimeError::new_err(format!("cannot start threads: {error}; ask for fewer `threads`"))
}
