//! planecast's own entry: the CPU backend, through the public API.

use planecast::{Backend, Caster, Hit, HitLists, Query, ask};

use crate::error::Result;
use crate::input::{Input, Workload};
use crate::surfaces::Surfaces;
use crate::timing::Entrant;
use crate::trial::{Answer, Found, Trial};

struct Own<'a> {
    input: &'a Input,
    caster: Caster,
    answers: Answers,
}

enum Answers {
    Enter(planecast::Plane, Vec<f32>),
    Nearest(Vec<Hit>),
    Any(Vec<bool>),
    All(HitLists),
}

pub fn entrant(input: &Input) -> Result<Entrant<'_>> {
    let answers = match (input.workload, &input.surfaces) {
        (Workload::Plane, Surfaces::Planes(planes)) => {
            Answers::Enter(planes[0], vec![0.0; input.rays.len()])
        }
        (Workload::RectsAll, _) => Answers::All(HitLists::new()),
        (Workload::MeshAny, _) => Answers::Any(vec![false; input.rays.len()]),
        _ => Answers::Nearest(vec![Hit::MISS; input.rays.len()]),
    };
    let caster = Caster::builder().backend(Backend::Cpu).build()?;
    Ok(Entrant::new("CPU backend", Own { input, caster, answers }))
}

impl Trial for Own<'_> {
    fn run(&mut self) {
        let (rays, scene, query) = (self.input.own_rays(), &self.input.scene, Query::new());
        let run = match &mut self.answers {
            Answers::Enter(plane, enter) => self.caster.cast_plane_into(&*plane, rays, enter),
            Answers::Nearest(hits) => self.caster.cast_into(scene, ask::Nearest(query), rays, hits),
            Answers::Any(hits) => self.caster.cast_into(scene, ask::Any(query), rays, hits),
            Answers::All(lists) => self.caster.cast_into(scene, ask::All(query), rays, lists),
        };
        run.expect("the CPU backend casts any built-in workload");
    }

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        let is_mesh = self.input.workload.takes_model();
        let found = |hit: &Hit| {
            let shape = hit.shape()?;
            Some(Found { t: hit.t(), index: if is_mesh { hit.primitive() } else { shape.index() } })
        };
        match &self.answers {
            Answers::Enter(_, enter) => hits.extend(enter[ray].found()),
            Answers::Nearest(nearest) => hits.extend(found(&nearest[ray])),
            Answers::Any(any) => hits.extend(any[ray].found()),
            Answers::All(lists) => hits.extend(lists[ray].iter().filter_map(found)),
        }
    }
}
