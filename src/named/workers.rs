//! Threads and devices that a host can be rid of again.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError, RwLock};
use std::thread::{self, JoinHandle};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::outputs::{Filled, Outputs};
use super::settings::Spec;
use crate::caster::Caster;
use crate::engine::Backend;
use crate::error::{Flaw, Result};
use crate::job::Input;
use crate::world::{Runner, World, WorldRays};

/// The CPU casts this many rays without rayon, and no GPU could answer them as soon.
const FEW_RAYS: usize = 1 << 9;
const MOST_THREADS: usize = 1024;

impl Spec {
    /// Whether a cast of so many rays or points belongs on the calling thread and the CPU, where it
    /// leaves rayon alone.
    pub fn is_small(&self, len: usize) -> bool {
        // The lists of several points are always shared out.
        let lists_points = self.kind.lists_hits && self.kind.input == Input::Positions;
        let most = if lists_points { 1 } else { FEW_RAYS };
        len <= most && !self.verifies
    }
}

/// A pool of threads and a [`Caster`] for each backend, which start when they are first needed.
///
/// rayon's global pool can never end, so a library that is to be unloaded does all its work here.
#[derive(Debug, Default)]
pub struct Workers {
    /// Work holds it for reading, so a shutdown waits for that.
    state: RwLock<State>,
}

#[derive(Debug, Default)]
struct State {
    /// 0 is rayon's choice.
    wanted: usize,
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
    casters: Option<Mutex<HashMap<Backend, Caster>>>,
}

impl State {
    fn start(&mut self) -> Result<()> {
        let spawn = |worker: ThreadBuilder| {
            let builder = thread::Builder::new().name(format!("planecast-{}", worker.index()));
            builder.spawn(|| worker.run()).map(|it| self.threads.push(it))
        };
        let pool = ThreadPoolBuilder::new().num_threads(self.wanted).spawn_handler(spawn).build();
        let refuse = |why| Flaw::new("threads", format!("cannot start: {why}; ask for fewer"));
        self.pool = Some(pool.map_err(|why| refuse(why).of("process"))?);
        self.casters = Some(Mutex::default());
        Ok(())
    }

    fn stop(&mut self) {
        (self.casters, self.pool) = (None, None);
        std::mem::take(&mut self.threads).into_iter().for_each(|thread| drop(thread.join()));
    }
}

impl Workers {
    /// None has started yet.
    pub const fn new() -> Self {
        let state = State { wanted: 0, pool: None, threads: Vec::new(), casters: None };
        Self { state: RwLock::new(state) }
    }

    /// Waits for the work in progress, closes the devices and joins the threads. Later work starts them again.
    pub fn shut_down(&self) {
        self.state.write().unwrap_or_else(PoisonError::into_inner).stop();
    }

    /// [Shuts down](Self::shut_down), and has later work use so many threads. With 0, it uses
    /// `RAYON_NUM_THREADS`, or one for each core.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for more than 1,024.
    pub fn set_threads(&self, count: usize) -> Result<()> {
        if count > MOST_THREADS {
            let problem =
                format!("is {count}; give up to {MOST_THREADS}, or 0 for one on each core");
            return Err(Flaw::new("threads", problem).of("process"));
        }
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        state.stop();
        state.wanted = count;
        Ok(())
    }

    /// Does work that may use rayon, such as reading a file or building a mesh. It must not call
    /// back into these workers, nor use a [`SharedWorld`](super::SharedWorld).
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if the threads cannot start.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        self.with_state(|pool, _| Ok(pool.install(work)))
    }

    /// The caster of a backend. Casts on it belong in [`run`](Self::run), and a shutdown closes its
    /// device only once it has been dropped.
    ///
    /// # Errors
    /// Those of [`run`](Self::run) and of [`CasterBuilder::build`](crate::CasterBuilder::build).
    pub fn caster(&self, backend: Backend) -> Result<Caster> {
        self.with_state(|_, casters| caster_among(casters, backend))
    }

    /// [`Spec::cast_into`]. A small batch stays on the calling thread, unless it must run on a GPU.
    ///
    /// # Errors
    /// Those of that, and of [`caster`](Self::caster).
    pub fn cast(
        &self,
        (world, backend): (&World, Backend),
        spec: &Spec,
        rays: WorldRays<'_>,
        outputs: Outputs<'_>,
    ) -> Result<Filled> {
        let is_small = spec.is_small(rays.len());
        let cast = |caster: Caster| {
            pollster::block_on(spec.cast_into(world, Runner::Caster(&caster), rays, outputs))
        };
        if is_small && backend != Backend::Gpu {
            return cast(Caster::builder().backend(Backend::Cpu).build()?);
        }
        self.with_state(|pool, casters| {
            let caster = caster_among(casters, backend)?;
            pool.install(|| cast(caster))
        })
    }

    fn with_state<T>(
        &self,
        work: impl FnOnce(&ThreadPool, &Mutex<HashMap<Backend, Caster>>) -> Result<T>,
    ) -> Result<T> {
        loop {
            let state = self.state.read().unwrap_or_else(PoisonError::into_inner);
            if let (Some(pool), Some(casters)) = (&state.pool, &state.casters) {
                return work(pool, casters);
            }
            drop(state);
            let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
            if state.pool.is_none() {
                state.start()?;
            }
        }
    }
}

fn caster_among(casters: &Mutex<HashMap<Backend, Caster>>, backend: Backend) -> Result<Caster> {
    let mut casters = casters.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(caster) = casters.get(&backend) {
        return Ok(caster.clone());
    }
    let caster = Caster::builder().backend(backend).build()?;
    Ok(casters.entry(backend).or_insert(caster).clone())
}
