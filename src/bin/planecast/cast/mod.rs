//! `planecast cast`: streams rays, screen points or pixels at a plane or a scene.

// Each module imports only from those above it.
mod block;
mod picture;
mod tally;

mod sink;

mod answer;

mod plane;
mod query;

mod args;

mod block_reader;

mod pipeline;

use planecast::Camera;

pub use args::Args;

use crate::failure::Failure;
use crate::input;
use answer::Driver;
use pipeline::Pipeline;
use plane::{PlaneCast, PlaneTarget};
use query::SceneQuery;

pub fn run(args: &Args) -> Result<(), Failure> {
    args.check()?;
    let camera = &args.camera.as_deref().map_or(Ok(Camera::overlay()), input::camera)?;
    let pipeline = Pipeline { args, camera };
    let Some(path) = &args.scene else {
        return pipeline.drive::<PlaneCast>(&PlaneTarget { plane: args.plane, exact: args.exact });
    };
    args.query_kind().run(&pipeline, &SceneQuery::new(input::scene(path)?, args.query()))
}
