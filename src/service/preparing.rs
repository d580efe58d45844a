//! Work that would hold up every request, done beforehand on the caller's thread.

use super::{Request, Service};
use crate::geometry::{Plane, Ray};
use crate::scene::{Query, Scene};

impl Service {
    /// Brings the scene's tree up to date, and its reference too if results are checked.
    ///
    /// This is never required, and blocks. Otherwise the worker does it for the scene's first
    /// request, while all others wait.
    pub fn prepare(&self, scene: &Scene) {
        self.running.engine.prepare(scene);
    }

    /// Opens any device that the service may use, sends it the scene, and has it compile the kernels
    /// for planes and for `nearest`, `any`, `count` and `all` of stored rays in such a scene.
    ///
    /// This is never required, and blocks. Other kernels are compiled when they are first needed.
    pub fn warm_up(&self, scene: &Scene) {
        // It has no direction, so it costs nothing in any scene.
        let (query, ray) = (Query::new(), Ray::from_raw([0.0; 3], [0.0; 3]));
        let plane = Plane::from_raw([0.0, 0.0, 1.0], 0.0);
        for mut work in [
            Request::plane(plane, [ray]).work,
            // Requests that share a dispatch each bring their own.
            Request::plane(vec![plane], [ray]).work,
            Request::new(scene, crate::ask::Nearest(query), [ray]).work,
            Request::new(scene, crate::ask::Any(query), [ray]).work,
            Request::new(scene, crate::ask::Count(query), [ray]).work,
            Request::new(scene, crate::ask::All(query), [ray]).work,
        ] {
            work.set_precision(self.precision);
            self.running.engine.warm_up(&work.job());
        }
    }
}
