//! `Service` as its callers see it, on every backend.

mod answers;
mod bulk;
mod memory;

use planecast::{Backend, Plane, Ray, Service, ServiceBuilder};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn builders() -> impl Iterator<Item = ServiceBuilder> {
    let gpu = cfg!(feature = "gpu").then_some(Backend::Gpu);
    [Backend::Cpu].into_iter().chain(gpu).map(|backend| Service::builder().backend(backend))
}

fn services() -> impl Iterator<Item = Watched> {
    builders().map(start)
}

fn start(builder: ServiceBuilder) -> Watched {
    Watched(builder.build().expect("these tests need an adapter"))
}

/// A service that fails its test if any request fell back to the CPU.
struct Watched(Service);

impl std::ops::Deref for Watched {
    type Target = Service;

    fn deref(&self) -> &Service {
        &self.0
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.counters().fallbacks() == 0);
    }
}

/// The plane that a ray from the origin, straight down, meets at `depth`.
fn floor(depth: usize) -> Plane {
    Plane::from_raw([0.0, 1.0, 0.0], depth as f32)
}

fn down() -> Ray {
    Ray::new([0.0; 3], DOWN)
}
