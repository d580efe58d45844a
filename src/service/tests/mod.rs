//! Tests that hold the worker still, break its device, or kill it.

#[cfg(own_device)]
mod batching;
mod costly;
#[cfg(own_device)]
mod failures;
mod queueing;
#[cfg(own_device)]
mod stress;

use std::sync::mpsc;

use super::worker::Worker;
use crate::adapter::Wanted;
use crate::engine::Opener;
use crate::{Plane, Ray, Rect, Request, Response, Scene, Service, ServiceBuilder, Transform};

/// A service whose worker calls `before_turn` each time that it has work.
fn stepped(
    builder: ServiceBuilder,
    opener: impl Opener + 'static,
    before_turn: impl Fn() + Send + 'static,
) -> Service {
    let run = move |mut worker: Worker| {
        while worker.queue.wait_for_work() {
            before_turn();
            worker.take_turn();
        }
    };
    builder.start(opener, run).expect("these tests need an adapter")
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
    held_on(builder, Wanted::Any)
}

fn held_on(builder: ServiceBuilder, opener: impl Opener + 'static) -> (Service, Turns) {
    let (allow, allowed) = mpsc::channel();
    (stepped(builder, opener, move || _ = allowed.recv()), Turns { allow })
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
