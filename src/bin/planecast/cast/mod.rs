//! `planecast cast`: one thread reads blocks of rays, one casts them, and one writes the rows.

mod answer;
mod args;
mod block;
mod block_reader;
mod picture;
mod sink;
mod tally;

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use planecast::io::_results::Row;
use planecast::{Camera, Planes};

pub use args::Args;

use crate::failure::Failure;
use crate::output::TableFile;
use crate::paths::is_stream;
use crate::{console, input};
use answer::{Batch, SceneQuery};
use args::QueryKind;
use block_reader::BlockReader;
use picture::{Picture, Subject};
use sink::Sink;
use tally::Tally;

pub fn run(args: &Args) -> Result<(), Failure> {
    args.check()?;
    let camera = args.camera.as_deref().map_or(Ok(Camera::overlay()), input::camera)?;
    let Some(path) = &args.scene else {
        let subject = args.plane.map_or(Subject::Planes, Subject::Plane);
        return stream(args, &camera, subject, |batch| answer::plane(batch, args.exact));
    };
    let scene = input::scene(path)?;
    let mut query = SceneQuery::new(&scene, args.query());
    match args.query_kind() {
        QueryKind::Nearest => stream(args, &camera, Subject::Solid(&scene), |it| query.nearest(it)),
        QueryKind::Any => stream(args, &camera, Subject::Solid(&scene), |it| query.any(it)),
        QueryKind::All => stream(args, &camera, Subject::Translucent(&scene), |it| query.all(it)),
    }
}

/// Has `answer` cast each block, and keeps the output only if all went well.
fn stream<'a, R: Row + Send>(
    args: &'a Args,
    camera: &'a Camera,
    subject: Subject<'a>,
    mut answer: impl FnMut(Batch<'_, R>) -> Result<(), Failure>,
) -> Result<(), Failure>
where
    Picture<'a>: Sink<R>,
{
    let reader = BlockReader::open(args, camera)?;
    let mut sink: Box<dyn Sink<R>> = if args.wants_picture() {
        Box::new(Picture::new(&args.output, camera, subject)?)
    } else {
        Box::new(TableFile::create(&args.output)?)
    };
    let caster = &args.caster()?;
    let mut tally = Tally::new(args.verify);

    let streamed = sink::feed(sink.as_mut(), |outlet| {
        let bar = progress_bar(args, reader.size());
        for block in reader.blocks() {
            let block = block?;
            let (first, rays) = (block.first, block.rays(camera)?);
            if !args.pixels {
                tally.note_invalid(first, rays);
            }
            let planes = args.plane.map_or(Planes::PerRay(&block.planes), Planes::One);
            answer(Batch { first, rays, planes, caster, tally: &mut tally, outlet })?;
            bar.set_position(block.progress);
            bar.set_message(HumanCount(first + rays.len() as u64).to_string());
        }
        Ok(())
    });
    let remarks = tally.conclude(streamed)?;
    sink.finish()?;
    remarks.iter().for_each(console::tell);
    Ok(())
}

/// Shown only on a terminal, and not among rows that scroll by on it.
fn progress_bar(args: &Args, size: Option<u64>) -> ProgressBar {
    if !io::stderr().is_terminal() || (is_stream(&args.output) && io::stdout().is_terminal()) {
        return ProgressBar::hidden();
    }
    let template = match size {
        Some(_) => "{wide_bar} {percent:>3}%  {msg} rays, {eta} left",
        None => "{spinner} {msg} rays in {elapsed}",
    };
    let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::stderr())
        .with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
        .with_message("0")
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
