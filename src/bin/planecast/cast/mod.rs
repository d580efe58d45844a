//! `planecast cast`: streams rays, screen points or pixels at a plane or a scene. One thread reads
//! blocks of rays, one casts them, and one writes the rows.

// Each module imports only from those above it.
mod block;
mod frame;
mod picture;
mod question;

mod args;
mod sink;
mod tally;

mod answer;
mod clashes;
mod progress;
mod source;

mod block_reader;

use indicatif::HumanCount;
use planecast::io::Reader;
use planecast::named::{Points, plane_fields};
use planecast::{Origin, Rebasing, World, WorldCamera};

pub use args::Args;

use crate::console::{self, spell};
use crate::failure::Failure;
use crate::input;
use crate::output::TableFile;
use crate::overwrite::Outputs;
use answer::Answerer;
use frame::Frame;
use picture::Picture;
use sink::Sink;
use source::Source;
use tally::Tally;

/// Keeps the output only if all went well.
pub fn run(args: &Args) -> Result<(), Failure> {
    let (outputs, rebasing) = (Outputs::default().with("-o", &args.output), args.reading.origin);
    let spec = clashes::check(args, &outputs)?;
    let world = args
        .scene
        .as_deref()
        .map(|path| input::world(path, &args.reading, &outputs))
        .transpose()?;
    let world = world.as_ref();
    let origin = world.map_or(rebasing.origin().unwrap_or_default(), World::origin);
    if let Some(world) = world.filter(|it| rebasing == Rebasing::Auto && it.is_rebased()) {
        let around = match world.sites().len() {
            1 => format!("it is cast around the origin {}", spell(origin.position())),
            sites => format!("each of its {sites} sites is cast around an origin of its own"),
        };
        console::tell(format!("note: the scene is far from zero, so {around}"));
    }
    let camera = match &args.camera {
        Some(path) => Reader::new().world_camera(input::open(path)?)?,
        None => WorldCamera::overlay(),
    };
    let source = Source::open(args, &spec, &camera, world)?;
    let points = Points::for_arrays(
        source.is_single(),
        world.map_or(origin != Origin::ZERO, World::is_rebased),
    );
    let (size, blocks) = (source.size, block_reader::blocks(args, source)?);
    let mut sink = if args.wants_picture() {
        Sink::Picture(Box::new(Picture::new(&args.output, &camera, args.plane)?))
    } else {
        let fields = if world.is_some() { spec.fields() } else { plane_fields(spec.has_normals) };
        Sink::Table(TableFile::create(&args.output, &fields, points)?.into())
    };
    let mut answerer = Answerer::new(args, spec, world)?;
    let mut tally = Tally::new(args.verify, Frame { origin, rebasing, world });

    let streamed = sink.feed(|outlet| {
        let (bar, mut rows) = (progress::progress_bar(args, size), 0);
        for block in blocks {
            let block = block?;
            let (progress, end) = (block.progress, block.first + block.rays.len() as u64);
            tally.note_block(&block);
            answerer.answer(block, &mut |first, answers| {
                tally.note_answers(first, &answers);
                let number = if spec.kind.lists_hits { first } else { rows };
                rows += answers.len() as u64;
                // Only a sink that has failed hangs up, and `feed` reports that failure instead.
                outlet.send((number, answers)).map_err(|_| Failure::ClosedPipe)
            })?;
            bar.set_position(progress);
            bar.set_message(HumanCount(end).to_string());
        }
        Ok(())
    });
    let remarks = tally.conclude(streamed)?;
    sink.finish()?;
    remarks.iter().for_each(console::tell);
    Ok(())
}
