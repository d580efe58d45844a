//! Times planecast's CPU backend beside other ray casters, and cross-checks every answer.

mod bevy;
mod building;
mod check;
mod embree;
mod error;
mod input;
mod jobs;
mod model;
mod moving;
mod obvhs;
mod options;
mod own;
mod parry;
mod peer;
mod report;
mod spheres;
mod surfaces;
#[cfg(test)]
mod tests;
mod timing;
mod trial;

use std::process::ExitCode;

use planecast::bench::{Bench, Path, Work};

use check::Checker;
use embree::Embree;
use error::Result;
use input::{Input, Workload};
use options::Options;
use peer::Peer;
use report::Row;
use surfaces::Surfaces;
use timing::Entrant;

fn main() -> ExitCode {
    match Options::parse(std::env::args_os().skip(1)).and_then(|options| run(&options)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => {
            eprintln!("error: some differences are unexplained; the first are listed above");
            ExitCode::from(3)
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether every difference between the answers is explained.
fn run(options: &Options) -> Result<bool> {
    if options.help {
        print!("{}", options::USAGE);
        return Ok(true);
    }
    rayon::ThreadPoolBuilder::new().num_threads(options.threads.unwrap_or(0)).build_global()?;
    if options.spheres {
        return spheres::run(options);
    }
    if let Some(side) = options.terrain {
        return jobs::terrain::run(side);
    }
    if options.runs_jobs() {
        return jobs::run(options);
    }
    let plan = options.plan()?;
    let needs_embree = plan.iter().flat_map(|(_, peers)| peers).any(|peer| peer.is_embree());
    let embree = needs_embree.then(|| Embree::load(rayon::current_num_threads())).transpose()?;

    let mut rows = Vec::new();
    for (workload, peers) in plan {
        eprintln!("timing {}", workload.name());
        if workload == Workload::Moving {
            rows.extend(moving::rows(
                options.rays.unwrap_or(moving::AGENTS).min(moving::AGENTS),
                &peers,
                embree.as_ref(),
            )?);
            continue;
        }
        if let (Workload::MeshBuild, Some(embree)) = (workload, &embree) {
            rows.extend(building::rows(options.model.as_ref(), &peers, embree)?);
            continue;
        }
        let mut input = Input::new(workload, options.rays, options.model.as_ref())?;
        input.rays_only = options.rays_only;
        if peers.contains(&Peer::Floor) {
            rows.push(beside_floor(&input)?);
        }
        rows.extend(beside_peers(&input, &peers, embree.as_ref())?);
    }
    if options.rays_only {
        println!("planecast was given ready-made rays, not camera points.");
    }
    report::print(&rows, options.model.as_ref(), embree.as_ref());
    Ok(rows.iter().filter_map(|row| row.tally).all(|tally| tally.unexplained == 0))
}

fn beside_peers(input: &Input, peers: &[Peer], embree: Option<&Embree>) -> Result<Vec<Row>> {
    let mut teams = vec![vec![own::entrant(input)?]];
    let peers: Vec<Peer> = peers.iter().copied().filter(|&peer| peer != Peer::Floor).collect();
    for &peer in &peers {
        teams.push(entrants(peer, input, embree)?);
    }
    let fastest = timing::race(teams);
    let (own, others) = fastest.split_first().expect("planecast always runs");

    let checker = Checker::new(input);
    let row = |(&peer, other): (&Peer, &Entrant<'_>)| Row {
        workload: input.workload,
        rays: input.rays.len(),
        peer,
        setting: other.setting.clone(),
        own_seconds: own.median_seconds(),
        peer_seconds: other.median_seconds(),
        tally: Some(checker.compare(&*own.trial, &*other.trial, peer)),
    };
    Ok(peers.iter().zip(others).map(row).collect())
}

/// Every setting that may be a peer's fastest, ready to run.
fn entrants<'a>(
    peer: Peer,
    input: &'a Input,
    embree: Option<&'a Embree>,
) -> Result<Vec<Entrant<'a>>> {
    match peer {
        Peer::Floor => unreachable!("the library times the floor"),
        Peer::Bevy => Ok(bevy::entrants(input)),
        Peer::Parry => parry::entrants(input),
        Peer::Obvhs => Ok(obvhs::entrants(input)),
        Peer::Embree | Peer::EmbreeRobust => {
            let embree = embree.expect("Embree is loaded when it is chosen");
            embree::entrants(embree, input, peer == Peer::EmbreeRobust)
        }
    }
}

/// The library owns the floor, and interleaves it with its own cast.
fn beside_floor(input: &Input) -> Result<Row> {
    let Surfaces::Planes(planes) = &input.surfaces else { unreachable!("only `plane` has one") };
    let work = Work::plane(&planes[0], &input.rays);
    let rows = Bench::new().measure(&work, &[Path::Cpu, Path::CpuFloor])?;
    match &rows[..] {
        [own, floor] if own.passed() && floor.passed() => Ok(Row {
            workload: input.workload,
            rays: input.rays.len(),
            peer: Peer::Floor,
            setting: floor.method().unwrap_or_default().into(),
            own_seconds: own.seconds(),
            peer_seconds: floor.seconds(),
            tally: None,
        }),
        _ => Err(format!("the cast or the floor failed its check: {rows:?}").into()),
    }
}
