use crate::check::{Checker, Tally};
use crate::input::{Input, Workload};
use crate::model::Model;
use crate::options::Options;
use crate::own;
use crate::peer::Peer;
use crate::trial::{Found, Trial};

const RAYS: usize = 500;

/// Another trial's answers, each changed.
struct Spoiled<'a>(&'a dyn Trial, fn(&mut Vec<Found>));

impl Trial for Spoiled<'_> {
    fn run(&mut self) {}

    fn read(&self, ray: usize, hits: &mut Vec<Found>) {
        self.0.read(ray, hits);
        self.1(hits);
    }
}

#[test]
fn the_check_accepts_right_answers_and_excuses_no_wrong_one() {
    let faults: [fn(&mut Vec<Found>); 3] = [
        |hits| hits.truncate(hits.len().saturating_sub(1)),
        |hits| hits.iter_mut().for_each(|hit| hit.t += 1.0),
        |hits| hits.iter_mut().for_each(|hit| hit.index ^= 1),
    ];
    for workload in [Workload::Planes64, Workload::Rects, Workload::RectsAll, Workload::Mesh] {
        let input = Input::new(workload, Some(RAYS), None).unwrap();
        let (checker, mut own) = (Checker::new(&input), own::entrant(&input).unwrap().trial);
        own.run();
        let mut rays_with_hits = 0;
        for (index, ray) in input.rays.iter().enumerate() {
            let mut hits = Vec::new();
            own.read(index, &mut hits);
            let report = checker.verify(ray, &hits);
            assert!(report.passed(), "{workload:?}: {report}");
            rays_with_hits += usize::from(!hits.is_empty());
        }
        assert!(rays_with_hits > RAYS / 4);

        let agreed = RAYS - rays_with_hits;
        let expected = Tally { agreed, unexplained: rays_with_hits, ..Tally::default() };
        for fault in faults {
            let tally = checker.compare(&*own, &Spoiled(&*own, fault), Peer::EmbreeRobust);
            assert_eq!(tally, expected, "{workload:?}");
        }
    }
}

#[test]
fn bad_options_name_the_remedy() {
    let error = |line: &str| {
        Options::parse(line.split(' ')).and_then(|it| it.plan()).unwrap_err().to_string()
    };
    assert!(error("--peer optix").contains("embree-robust"));
    assert!(error("--rays 0").contains("from 1 up"));
    assert!(error("--workload mesh --peer bevy").contains("leave out --peer"));
    assert!(error("--workload plane --mesh a.obj").contains("only for the `mesh` workload"));
}

#[test]
fn the_check_excuses_no_wrong_answer_to_whether_a_ray_hits() {
    let input = Input::new(Workload::MeshAny, Some(RAYS), Some(&Model::Pipework)).unwrap();
    let (checker, mut own) = (Checker::new(&input), own::entrant(&input).unwrap().trial);
    own.run();
    let tally = |fault| checker.compare(&*own, &Spoiled(&*own, fault), Peer::EmbreeRobust);
    let (lost, invented) = (tally(Vec::clear), tally(|hits| *hits = vec![Found::SOME_HIT]));
    assert!(lost.unexplained > RAYS / 4 && invented.unexplained > 0, "{lost:?}, {invented:?}");
    assert_eq!((lost.agreed, invented.agreed), (invented.unexplained, lost.unexplained));
}
