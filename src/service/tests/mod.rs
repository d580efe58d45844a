//! Tests that hold the worker still, break its device, or kill it.

#[cfg(feature = "gpu")]
mod batching;
#[cfg(feature = "gpu")]
mod failures;
mod queueing;
#[cfg(feature = "gpu")]
mod stress;

use std::fmt;
use std::sync::{Arc, Mutex, mpsc};

use crate::{Plane, Ray, Rect, Request, Response, Scene, Service, ServiceBuilder, Transform};

/// Where the worker is when it calls its hook.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// About to serve some batches and one slice.
    Turn,
    /// About to wait for the oldest of this many submissions, which has that many dispatches.
    InFlight(usize, usize),
}

#[derive(Clone, Default)]
pub struct Hook(Option<Arc<dyn Fn(Moment) + Send + Sync>>);

impl Hook {
    pub fn call(&self, moment: Moment) {
        self.0.iter().for_each(|hook| hook(moment));
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hook")
    }
}

fn hooked(mut builder: ServiceBuilder, hook: impl Fn(Moment) + Send + Sync + 'static) -> Service {
    builder.hook = Hook(Some(Arc::new(hook)));
    builder.build().expect("these tests need an adapter")
}

/// Lets the worker take one turn at a time. Once this is dropped, it runs freely.
struct Turns {
    allow: mpsc::Sender<()>,
}

impl Turns {
    fn allow(&self, turns: usize) {
        (0..turns).for_each(|_| self.allow.send(()).unwrap());
    }
}

/// A service whose worker stands still until it is given turns.
fn held(builder: ServiceBuilder) -> (Service, Turns) {
    held_and_hooked(builder, |_| ())
}

fn held_and_hooked(
    builder: ServiceBuilder,
    hook: impl Fn(Moment) + Send + Sync + 'static,
) -> (Service, Turns) {
    let (allow, allowed) = mpsc::channel();
    let allowed = Mutex::new(allowed);
    let service = hooked(builder, move |moment| {
        if moment == Moment::Turn {
            let _ = allowed.lock().unwrap().recv();
        }
        hook(moment);
    });
    (service, Turns { allow })
}

/// `len` rays that each fall exactly `height` to their plane.
fn falling(height: usize, len: usize) -> Request<Vec<f32>> {
    let floor = Plane::from_raw([0.0, 1.0, 0.0], height as f32);
    Request::plane(floor, vec![Ray::new([0.0; 3], [0.0, -1.0, 0.0]); len])
}

#[track_caller]
fn assert_fell(response: Response<Vec<f32>>, height: usize, len: usize) -> crate::Run {
    let enter = response.wait().unwrap();
    assert!(*enter == vec![height as f32; len], "not {len} times {height}");
    enter.run
}

/// Rectangles at z = 1, 2, 3 and so on, of which the one at z reaches out to x = z.
fn stack(layers: usize) -> Scene {
    let mut scene = Scene::new();
    for z in (1..=layers).map(|z| z as f32) {
        scene.add(Rect::new([2.0 * z, 2.0]).with_transform(Transform::at([0.0, 0.0, z]))).unwrap();
    }
    scene
}

/// A ray that passes by the first `skipped` rectangles of a [`stack`] and hits the rest.
fn probe(skipped: usize) -> Ray {
    Ray::new([skipped as f32 + 0.5, 0.0, 0.0], [0.0, 0.0, 1.0])
}
