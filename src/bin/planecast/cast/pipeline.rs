//! One thread reads blocks of rays, one casts them, and one writes the rows.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use planecast::io::_results::Points;
use planecast::{Camera, Scene};

use super::answer::{Answerer, Batch, Driver};
use super::args::Args;
use super::block_reader::BlockReader;
use super::frame::Frame;
use super::picture::Picture;
use super::sink::{self, Sink};
use super::tally::Tally;
use crate::console;
use crate::failure::Failure;
use crate::output::TableFile;
use crate::paths::is_stream;

pub struct Pipeline<'a> {
    pub args: &'a Args,
    pub camera: &'a Camera,
    pub frame: Frame,
    pub scene: Option<&'a Scene>,
}

impl Driver for Pipeline<'_> {
    /// Keeps the output only if all went well.
    fn drive<A: Answerer>(&self, target: &A::Target) -> Result<(), Failure> {
        let Self { args, camera, scene, frame: frame @ Frame { origin, .. } } = *self;
        let reader = BlockReader::open(args, camera, origin, scene)?;
        let mut sink: Box<dyn Sink<A::Row>> = if args.wants_picture() {
            Box::new(Painter::<A> { picture: Picture::new(&args.output, camera, origin)?, target })
        } else {
            let points = Points { origin, are_f64: args.wants_f64_points(origin) };
            Box::new(TableFile::create(&args.output, points)?)
        };
        let caster = &args.caster()?;
        let (mut answerer, mut tally) = (A::default(), Tally::new(args.verify, frame));

        let streamed = sink::feed(sink.as_mut(), |outlet| {
            let bar = progress_bar(args, reader.size());
            for block in reader.blocks() {
                let block = block?;
                let (first, rays) = (block.first, block.rays.as_rays());
                tally.note_start(rays);
                tally.note_invalid(first, block.invalid);
                let planes = &block.planes;
                answerer.answer(
                    target,
                    Batch { first, rays, planes, caster, tally: &mut tally, outlet },
                )?;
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
}

/// Takes rows into a picture.
struct Painter<'a, A: Answerer> {
    picture: Picture<'a>,
    target: &'a A::Target,
}

impl<A: Answerer> Sink<A::Row> for Painter<'_, A> {
    fn write(&mut self, rows: &[A::Row]) -> Result<(), Failure> {
        rows.iter().for_each(|row| A::paint(self.target, row, &mut self.picture));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        self.picture.save()
    }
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
