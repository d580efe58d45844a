//! `planecast cast`: streams rays, screen points or pixels at a plane or a scene.

// Each module imports only from those above it.
mod block;
mod frame;
mod picture;

mod tally;

mod sink;

mod answer;

mod normal;

mod plane;
mod query;

mod args;

mod clashes;

mod source;

mod block_reader;

mod pipeline;

use planecast::io::SceneFile;
use planecast::{Camera, Origin};

pub use args::Args;

use crate::failure::Failure;
use crate::origin::{OriginFlag, spell};
use crate::overwrite::Outputs;
use crate::{console, input};
use answer::Driver;
use frame::Frame;
use pipeline::Pipeline;
use plane::{PlaneCast, PlaneTarget};
use query::SceneQuery;

pub fn run(args: &Args) -> Result<(), Failure> {
    let outputs = Outputs::default().with("-o", &args.output);
    clashes::check(args, &outputs)?;
    let file = args
        .scene
        .as_deref()
        .map(|path| input::scene(path, &args.reading, &outputs))
        .transpose()?;
    let origin = match (&file, args.reading.origin) {
        (Some(file), _) => file.origin(),
        (None, Some(OriginFlag::At(origin))) => origin,
        (None, _) => Origin::ZERO,
    };
    origin_remark(args, origin).into_iter().for_each(console::tell);

    let read_camera = |path| input::camera(path, origin);
    let camera = &args.camera.as_deref().map_or(Ok(Camera::overlay()), read_camera)?;
    let bounds = file.as_ref().and_then(SceneFile::bounds);
    let pipeline = Pipeline {
        args,
        camera,
        frame: Frame { origin, bounds, is_scene: file.is_some() },
        scene: None,
    };
    let Some(file) = file else {
        let target = PlaneTarget { plane: args.plane(origin)?, exact: args.exact };
        return match args.normals {
            true => pipeline.drive::<PlaneCast<true>>(&target),
            false => pipeline.drive::<PlaneCast<false>>(&target),
        };
    };
    let target = SceneQuery::new(file.into_scene(), args.query());
    args.question().run(&Pipeline { scene: Some(&target.scene), ..pipeline }, &target)
}

/// What `--origin auto` did, where the user would not know.
fn origin_remark(args: &Args, origin: Origin) -> Option<String> {
    if args.scene.is_none() && args.reading.origin == Some(OriginFlag::Auto) {
        let remark =
            "warning: --origin auto needs a scene's bounds, so nothing is rebased; give X,Y,Z";
        return Some(remark.to_owned());
    }
    let is_auto = args.reading.origin.unwrap_or_default() == OriginFlag::Auto;
    (is_auto && origin != Origin::ZERO).then(|| {
        let rounding = if args.writes_f32_points() {
            "; x,y,z in .npy stay f32, which is coarse there, unless you give --origin auto"
        } else {
            ""
        };
        let origin = spell(origin.position());
        format!(
            "note: the scene is far from zero, so it is cast around the origin {origin}{rounding}"
        )
    })
}
