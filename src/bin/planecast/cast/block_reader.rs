//! Reads the rays, and their planes if each has its own, ahead of the cast.

use std::sync::mpsc;
use std::{iter, panic, thread};

use planecast::io::{Reader, Table};

use super::args::Args;
use super::block::{BLOCK_RAYS, Block};
use super::source::Source;
use crate::console::counted;
use crate::failure::Failure;
use crate::input::{FileOrStdin, open};

type Planes = Table<[f64; 4], FileOrStdin>;

/// Every block, read on another thread.
///
/// The thread is not waited for if the caller stops early, as it may be stuck on a silent pipe.
pub fn blocks(
    args: &Args,
    mut source: Source,
) -> Result<impl Iterator<Item = Result<Block, Failure>>, Failure> {
    let mut planes = None;
    if let Some(path) = &args.planes {
        let table = planes.insert(Reader::new().world_planes(open(path)?)?);
        if let Some((planes, rays)) = table.row_count().zip(source.count).filter(|it| it.0 != it.1)
        {
            return Err(mismatch(table, &counted(planes, "plane"), &counted(rays, "ray")));
        }
    }
    let (sender, receiver) = mpsc::sync_channel(0);
    let mut reader = Some(thread::spawn(move || {
        let mut first = 0;
        while let Some(block) = read(&mut source, planes.as_mut(), first).transpose() {
            let has_failed = block.as_ref().map(|it| first += it.rays.len() as u64).is_err();
            if sender.send(block).is_err() || has_failed {
                break;
            }
        }
    }));
    Ok(iter::from_fn(move || {
        receiver.recv().ok().or_else(|| {
            // A reader that died must not pass for the end of the input.
            reader.take()?.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            None
        })
    }))
}

fn read(
    source: &mut Source,
    planes: Option<&mut Planes>,
    first: u64,
) -> Result<Option<Block>, Failure> {
    let block = source.read()?;
    let (Some(table), len) = (planes, block.as_ref().map(|it| it.rays.len())) else {
        return Ok(block);
    };
    let planes = table.read(len.unwrap_or(BLOCK_RAYS))?;
    if planes.len() == len.unwrap_or(0) {
        return Ok(block.map(|block| Block { planes, ..block }));
    }
    let so_far = |len: usize, may_go_on: bool, noun| {
        let bound = if may_go_on { "at least " } else { "" };
        bound.to_owned() + &counted(first + len as u64, noun)
    };
    let rays = so_far(len.unwrap_or(0), len.is_some() && source.read()?.is_some(), "ray");
    Err(mismatch(table, &so_far(planes.len(), planes.len() == BLOCK_RAYS, "plane"), &rays))
}

fn mismatch(table: &Planes, planes: &str, rays: &str) -> Failure {
    let name = table.name();
    Failure::bad_input(format!("{name} has {planes} for {rays}; --planes needs one for each ray"))
}
