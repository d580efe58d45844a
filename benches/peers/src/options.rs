//! The command line.

use std::ffi::OsString;

use lexopt::prelude::*;

use crate::error::Result;
use crate::input::Workload;
use crate::jobs::Job;
use crate::model::Model;
use crate::peer::Peer;

pub const USAGE: &str = "\
Times planecast's CPU backend beside its peers, and prints Markdown tables.

  --workload NAME  plane, planes64, rects, rects-all, mesh, mesh-any, mesh-build or moving;
                   repeatable [default: all]
  --jobs           time whole jobs beside robust Embree, in place of the workloads
  --job NAME       only this job, such as sky-577, camera or lidar; repeatable
  --city           do the jobs in 56 copies of the model
  --spheres        time sphere casts and overlaps beside parry3d, in place of the workloads
  --terrain N      time a heightfield of N × N beside its mesh and robust Embree, likewise
  --peer NAME      floor, bevy, parry3d, obvhs, embree or embree-robust; repeatable [default: all]
  --threads N      threads for everyone [default: one for each core]
  --mesh FILE      a model for the `mesh` workloads, and for jobs with z up [default: generated]
  --pipework       generated pipework as that model
  --rays N         rays in each workload [default: all that it has]
  --rays-only      give planecast the peers' ready-made rays in place of camera points

EMBREE_DIR is the prefix that Embree 4 is installed in.
";

#[derive(Debug, Default)]
pub struct Options {
    workloads: Vec<Workload>,
    peers: Vec<Peer>,
    jobs: Vec<Job>,
    all_jobs: bool,
    pub city: bool,
    pub spheres: bool,
    pub terrain: Option<usize>,
    pub threads: Option<usize>,
    pub model: Option<Model>,
    pub rays: Option<usize>,
    pub rays_only: bool,
    pub help: bool,
}

impl Options {
    pub fn parse(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self> {
        let (mut options, mut parser) = (Self::default(), lexopt::Parser::from_args(arguments));
        while let Some(argument) = parser.next()? {
            match argument {
                Long("workload") => {
                    options.workloads.push(one_of(&Workload::ALL, Workload::name, parser.value()?)?)
                }
                Long("peer") => {
                    options.peers.push(one_of(&Peer::ALL, Peer::name, parser.value()?)?)
                }
                Long("job") => options.jobs.push(one_of(&Job::ALL, |it| it.name, parser.value()?)?),
                Long("jobs") => options.all_jobs = true,
                Long("spheres") => options.spheres = true,
                Long("terrain") => options.terrain = Some(count("--terrain", parser.value()?)?),
                Long("city") => options.city = true,
                Long("threads") => options.threads = Some(count("--threads", parser.value()?)?),
                Long("rays") => options.rays = Some(count("--rays", parser.value()?)?),
                Long("mesh") => options.model = Some(Model::File(parser.value()?.into())),
                Long("pipework") => options.model = Some(Model::Pipework),
                Long("rays-only") => options.rays_only = true,
                Long("help") | Short('h') => options.help = true,
                _ => return Err(format!("{}; see --help", argument.unexpected()).into()),
            }
        }
        let is_for_workloads = options.rays.is_some() || options.rays_only;
        if options.runs_jobs()
            && (is_for_workloads || options.workloads.len() + options.peers.len() > 0)
        {
            return Err(
                "jobs take no --workload, --peer, --rays or --rays-only; run those apart".into()
            );
        }
        Ok(options)
    }

    pub fn runs_jobs(&self) -> bool {
        self.all_jobs || self.city || !self.jobs.is_empty()
    }

    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        chosen(&Job::ALL, &self.jobs)
    }

    /// Each chosen workload with the chosen peers that can run it.
    pub fn plan(&self) -> Result<Vec<(Workload, Vec<Peer>)>> {
        let with_peers = |workload| {
            let peers = chosen(&Peer::ALL, &self.peers).filter(|peer| peer.runs(workload));
            (workload, peers.collect::<Vec<_>>())
        };
        let mut plan: Vec<_> = chosen(&Workload::ALL, &self.workloads).map(with_peers).collect();
        plan.retain(|(_, peers)| !peers.is_empty());
        if plan.is_empty() {
            return Err("no chosen peer runs a chosen workload; leave out --peer".into());
        }
        if self.model.is_some() && !plan.iter().any(|(workload, _)| workload.takes_model()) {
            let problem =
                "a model is only for the `mesh` workloads and for jobs, and none is being run";
            return Err(problem.into());
        }
        Ok(plan)
    }
}

fn chosen<T: Copy + PartialEq>(all: &[T], named: &[T]) -> impl Iterator<Item = T> {
    all.iter().copied().filter(move |item| named.is_empty() || named.contains(item))
}

fn one_of<T: Copy>(all: &[T], name: fn(T) -> &'static str, value: OsString) -> Result<T> {
    all.iter().copied().find(|&item| value == name(item)).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name).collect();
        format!("unknown name {value:?}; choose from {}", names.join(", ")).into()
    })
}

fn count(flag: &str, value: OsString) -> Result<usize> {
    let count = value.parse().ok().filter(|&count| count > 0);
    count.ok_or_else(|| format!("{flag} takes a whole number from 1 up, not {value:?}").into())
}
